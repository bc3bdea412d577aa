#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Who loads the module, and who does not."""

import os

from harness import defer, equal, main, sh, write
from installed import (AS_NOBODY, doctor, empty_modules, fails, install, run,
                       unload)

RECORD = "record -e cpu_idle -t 1ms -o /dev/null"


def test_only_record_and_producer_load_the_module():
    unload()
    empty_modules()
    install()
    fails("status", "not loaded")
    assert "     sudo modprobe ringside\n" in run("doctor", AS_NOBODY).stdout
    fails("producer", "no permission to load", AS_NOBODY)
    equal(doctor(AS_NOBODY)["not-loaded"]["commands"][0],
          "sudo modprobe ringside")

    equal(run(RECORD).returncode, 0)
    sh("rmmod ringside")
    # It gets as far as its socket's name.
    assert "module" not in run(f"producer --socket {'x' * 200}").stderr
    assert os.path.exists("/dev/ringside")


def test_a_blacklist_stands():
    unload()
    empty_modules()
    install()
    os.makedirs("/run/modprobe.d", exist_ok=True)
    write("/run/modprobe.d/ringside.conf", "blacklist ringside\n")
    defer(os.remove, "/run/modprobe.d/ringside.conf")
    fails(RECORD, "set up not to load")


def test_install_commands_and_options_apply():
    unload()
    empty_modules()
    install()
    os.makedirs("/run/modprobe.d", exist_ok=True)
    write("/run/modprobe.d/ringside.conf",
          "options ringside colour=red\n"
          "install ringside echo noise; echo got $CMDLINE_OPTS >&2; false\n")
    defer(os.remove, "/run/modprobe.d/ringside.conf")
    fails(RECORD, "got colour=red")
    equal(run(RECORD).stdout, "")
    assert "got colour=red" in doctor()["load-failed"]["message"]


def test_sudo_loads_it_for_a_user():
    unload()
    empty_modules()
    install()
    write("sudoers", "Defaults !fqdn, !pam_session, !pam_acct_mgmt\n"
          "nobody ALL = NOPASSWD: ALL\n")
    sh("chmod 440 sudoers; mount --bind sudoers /etc/sudoers")
    defer(sh, "umount /etc/sudoers")
    equal(run(RECORD, AS_NOBODY).returncode, 0)


main()
