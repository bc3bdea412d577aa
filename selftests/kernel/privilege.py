#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Recording as an ordinary user, through the real sudo or the group."""

import json
import os
import shutil
import signal
import subprocess

from harness import (BUILD, Skip, defer, equal, main, read, sh, slow, spawn,
                     wait_until, write)
from installed import AS_NOBODY, NOBODY, fails
from pftrace import Trace
from recorder import Recorder, recordings, ringside
from stacks import Profiles


def set_up(may_sudo=True):
    """A private /etc with our sudoers, and a ringside that anyone can run."""
    if not shutil.which("sudo") or os.stat(shutil.which("sudo")).st_uid:
        raise Skip("this needs sudo")

    shutil.copy(shutil.which("ringside"), ".")
    write("sudoers", "Defaults use_pty, !fqdn, !pam_session, !pam_acct_mgmt\n"
          + "nobody ALL = NOPASSWD: ALL\n" * may_sudo)
    os.chmod("sudoers", 0o440)
    sh("mount --bind sudoers /etc/sudoers")
    defer(sh, "umount /etc/sudoers")


def as_nobody(command):
    return subprocess.run(f"{AS_NOBODY} {command}", shell=True, text=True,
                          capture_output=True, timeout=120,
                          start_new_session=True)


def assert_theirs(path="ringside.pftrace"):
    info = os.stat(path)
    equal((info.st_uid, info.st_gid, info.st_mode & 0o777),
          (NOBODY, NOBODY, 0o600))


def test_under_sudo_the_command_and_files_are_the_users():
    set_up()
    result = as_nobody("sudo ./ringside record --json=json -- "
                       "sh -c 'id -u; id -G; echo $USER$SUDO_UID'")
    equal(result.stdout.split(), [str(NOBODY), str(NOBODY), "nobody"])
    assert_theirs()
    assert_theirs("json")


def test_only_the_recorder_is_elevated():
    set_up()
    result = as_nobody("env KEPT=yes ./ringside record --json -- "
                       "sh -c 'id -u; echo $KEPT; exit 5'")
    uid, kept, summary = result.stdout.splitlines()
    equal((result.returncode, uid, kept), (5, str(NOBODY), "yes"))
    equal(json.loads(summary)["bytes"], os.path.getsize("ringside.pftrace"))
    assert_theirs()

    trace = Trace("ringside.pftrace")
    equal(trace.process("id", "-u").uid, NOBODY)
    assert trace.symbols


def test_an_elevated_recorder_fails_like_any_other():
    set_up()
    write("ringside.pftrace", "earlier")
    for arguments, status in ("-e nothing", 2), ("-e cpu_idle ./missing", 127):
        result = as_nobody(f"./ringside record {arguments}")
        equal((result.returncode, result.stderr.count("\n")), (status, 1))
    equal(read("ringside.pftrace"), "earlier")


@slow
def test_an_elevated_recorder_ends_with_its_front():
    set_up()
    for number in signal.SIGINT, signal.SIGKILL:
        front = spawn(f"{AS_NOBODY} ./ringside record -e cpu_idle -o {number}",
                      stderr=subprocess.DEVNULL)
        wait_until(lambda: any(each["events"] for each in recordings()))
        front.send_signal(number)
        equal(front.wait(), 0 if number == signal.SIGINT else -number)
        wait_until(lambda: not recordings())
        assert_theirs(str(number))


def test_elevated_in_the_background():
    set_up()
    equal(as_nobody("./ringside record -e cpu_idle --background").returncode,
          0)
    sh("ringside stop 2>&1")
    assert_theirs()


def test_the_device_alone_gives_no_stacks():
    without = "setpriv --bounding-set -perfmon,-sys_admin"
    result = ringside("record -e cpu_idle --off-cpu -t 10ms", without)
    equal(result.returncode, 1)
    assert "need CAP_PERFMON" in result.stderr, result.stderr
    equal(ringside("record -e cpu_idle -t 10ms", without).returncode, 0)


def test_a_users_heap_is_profiled():
    set_up()
    for name in "libringside-heap.so", "selftests/kernel/subject":
        shutil.copy(f"{BUILD}/{name}", ".")
    for sudo in "sudo", "":
        equal(as_nobody(f"{sudo} ./ringside record -e cpu_idle --heap user "
                        "-- ./subject grow 2").returncode, 0)
        equal(Profiles(Trace("ringside.pftrace")).leaked("grow"), 2 << 20)


def join_group():
    """As the udev rule would, for the group that nobody is in already."""
    set_up(may_sudo=False)
    sh(f"chgrp {NOBODY} /dev/ringside; chmod 660 /dev/ringside")
    defer(sh, "chgrp 0 /dev/ringside; chmod 600 /dev/ringside")


def test_a_member_records_the_fast_lane():
    join_group()
    theirs = spawn("sleep 1234")
    result = as_nobody("./ringside record -e @default,@syscalls -- true")
    equal(result.returncode, 0)
    assert "outside the fast lane" not in result.stderr, result.stderr
    assert "they take root" in result.stderr, result.stderr
    assert_theirs()

    trace = Trace("ringside.pftrace")
    equal(trace.process("sleep", "1234").pid, theirs.pid)
    assert trace.select("sched_switch") and trace.select("sys_enter")


def test_a_member_is_told_what_needs_more():
    join_group()
    fails("record -e cpu_idle --profile", "with sudo", AS_NOBODY)
    fails("record -e clock_set_rate", "takes root", AS_NOBODY)
    result = as_nobody("./ringside record -e 'sched/*' -- true")
    assert "outside the fast lane" in result.stderr, result.stderr
    fails("record -e cpu_idle --function ./ringside:main", "CAP_SYS_ADMIN",
          AS_NOBODY)

    result = as_nobody("./ringside record -e cpu_idle --syscalls chdir "
                       "-- sh -c 'cd $(echo /usr/share | tr u u)/doc'")
    assert "lack their paths" in result.stderr, result.stderr
    assert "/usr/share/doc" not in sh("ringside dump -e chdir 2>&-")


def test_a_member_ends_only_their_own():
    join_group()
    recorder = Recorder("-e cpu_idle --name roots -o /dev/null")
    fails("stop roots", "another user's recording", AS_NOBODY)
    equal(as_nobody("./ringside record -e cpu_idle --name mine --background "
                    f"&& {AS_NOBODY} ./ringside stop mine").returncode, 0)
    equal([each["name"] for each in recordings()], ["roots"])
    recorder.end()


def test_no_permission_is_one_line():
    set_up(may_sudo=False)
    for command in ("./ringside record", "./ringside status",
                    "env PATH=/nowhere ./ringside record"):
        result = as_nobody(command)
        equal((result.returncode, result.stderr.count("\n")), (1, 1))
        assert "no permission to open /dev/ringside" in result.stderr
    assert not os.path.exists("ringside.pftrace")


main()
