#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The doctor, on machines that are really broken, and what it prescribes."""

from harness import defer, equal, main, sh
from installed import (AS_NOBODY, NOBODY, doctor, empty_modules, fails,
                       install, run, statuses, unload)

RECORD = "record -e cpu_idle -t 1ms -o /dev/null"
CONTAINER = "unshare --mount --pid --fork --mount-proc"


def within(namespaces, setup, prefix=""):
    return f"""{namespaces} sh -c '{setup} && exec {prefix} "$@"' -"""


def as_script(commands):
    return " && ".join(command.replace("sudo ", "").split("#")[0]
                       for command in commands)


def test_another_version():
    version = sh("ringside version").split()[1]
    other = version.translate(str.maketrans("0123456789", "9876543210"))
    unload()
    empty_modules()
    install(lambda module: module.replace(f"{version}\0".encode(),
                                          f"{other}\0".encode()))
    equal(run(RECORD).returncode, 0)
    install()

    mismatch, = doctor().values()
    equal(mismatch["cause"], "version-mismatch")
    assert other in mismatch["message"] and version in mismatch["message"]
    sh(as_script(mismatch["commands"]))
    equal(doctor(), {})


def test_permission():
    empty_modules()
    fails("status", "no permission to open", AS_NOBODY)
    *commands, login = doctor(AS_NOBODY)["permission"]["commands"]
    assert login.startswith("newgrp ringside")

    defer(sh, "chgrp 0 /dev/ringside; chmod 600 /dev/ringside")
    defer(sh, "groupdel ringside" if "groupadd" in commands[0] else
          "gpasswd -d nobody ringside")
    sh(as_script(commands))
    equal(statuses(doctor(
        f"setpriv --reuid={NOBODY} --regid={NOBODY} --init-groups")),
        {"tracefs-unreadable": "warning"})


def test_no_tracefs():
    empty_modules()
    # With its full powers, root would mount it again.
    unmounted = within("unshare --mount", "umount -a -t tracefs,debugfs",
                       "setpriv --bounding-set -sys_admin")
    fails("record -e clock_set_rate", "tracefs cannot be read", unmounted)

    found = doctor(unmounted)
    equal(statuses(found), {"no-tracefs": "warning"})
    mend = as_script(found["no-tracefs"]["commands"])
    sh(within("unshare --mount", f"umount -a -t tracefs && {mend}")
       + " test -d /sys/kernel/tracing/events")


def test_a_container_without_the_device():
    empty_modules()
    own_dev = "mount -t tmpfs dev /dev && mknod /dev/null c 1 3"
    fails(RECORD, "is missing here", within(CONTAINER, own_dev))

    found = doctor(within(CONTAINER, own_dev))
    equal(statuses(found), {"container": "problem"})
    assert "--device /dev/ringside" in found["container"]["commands"][0]

    mend = as_script(
        doctor(within("unshare --mount", own_dev))["no-device"]["commands"])
    equal(doctor(within(CONTAINER, f"{own_dev} && {mend}")), {})


main()
