#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The recorded command behaves as it does without us."""

import json
import os
import pty
import shutil
import signal
import subprocess

from harness import (Skip, defer, equal, main, read, sh, spawn, wait_until,
                     write)
from installed import AS_NOBODY, NOBODY
from pftrace import Trace
from recorder import recordings, wait_until_live

RECORD = "ringside record -b 64K -e cpu_idle"

# Prints the number of each signal that it gets, and ends at SIGRTMAX.
LISTENER = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(0, flush=True)
while (number := signal.sigwait(signal.valid_signals())) != signal.SIGRTMAX:
    print(int(number), flush=True)
raise SystemExit(7)
"""


def assert_whole(path="ringside.pftrace"):
    assert Trace(path).packets[-1].trace_stats.final_flush_outcome == 1
    assert not [name for name in os.listdir() if name.endswith(".partial")]


def test_it_inherits_what_it_would_have():
    def look(prefix, command):
        return sh(f"umask 027; ulimit -Sn 99; nice -n 3 env --block-signal="
                  f"USR2,TERM --ignore-signal=HUP,INT,PIPE,CHLD,RTMIN "
                  f"{prefix} {command} 7</ <&- 2>&-")

    for command in (
            "grep -hE '^(Umask|[UG]id|Groups|Sig[BIP]|Shd|Cpus|Max|NSpgid|"
            "NSsid)' /proc/self/status /proc/self/limits",
            "ls /proc/self/fd", "env", "nice"):
        equal(look(f"{RECORD} --", command), look("", command))


def test_signals_reach_it_once_and_spare_the_recorder():
    write("listener.py", LISTENER)
    process = spawn(f"{RECORD} -- python3 -SI listener.py", text=True,
                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                    start_new_session=True)
    equal(process.stdout.readline(), "0\n")

    # Real-time signals queue, so one that came twice would be printed twice.
    for send, number in (
            (os.killpg, signal.SIGQUIT), (os.killpg, signal.SIGRTMIN),
            (os.kill, signal.SIGRTMIN + 1), (os.kill, signal.SIGUSR1),
            (os.killpg, signal.SIGUSR2), (os.kill, signal.SIGALRM),
            (os.kill, signal.SIGPIPE), (os.kill, signal.SIGRTMIN)):
        send(process.pid, number)
        equal(process.stdout.readline(), f"{int(number)}\n")
    equal([each["state"] for each in recordings()], ["running"])

    process.send_signal(signal.SIGRTMAX)
    equal((process.stdout.read(), process.wait()), ("", 7))
    assert_whole()


def test_with_no_command_a_signal_ends_it_unless_ignored():
    process = spawn(f"env --ignore-signal=HUP,INT {RECORD}",
                    stderr=subprocess.DEVNULL)
    wait_until_live(process.pid)
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGINT)
    equal([each["state"] for each in recordings()], ["running"])
    process.send_signal(signal.SIGUSR1)
    equal(process.wait(), 0)
    assert_whole()


def test_on_a_terminal():
    """The shell sees it suspend itself, and Ctrl-\\ is the command's."""
    ours, theirs = pty.openpty()
    defer(os.close, ours)
    defer(os.close, theirs)
    write("job", "trap 'exit 9' QUIT; kill -TSTP $$; : >resumed; read line")
    shell = spawn(f"setsid -c sh -mc '{RECORD} -- sh job 2>&-; "
                  "echo $? >statuses; fg; echo $? >>statuses'",
                  stdin=theirs, stdout=theirs, stderr=theirs)
    wait_until(lambda: os.path.exists("resumed"))
    os.write(ours, b"\x1c")
    shell.wait(60)
    equal(read("statuses").split(), [str(128 + signal.SIGTSTP), "9"])
    assert_whole()


def test_through_sudo():
    if not shutil.which("sudo") or os.stat(shutil.which("sudo")).st_uid:
        raise Skip("this needs sudo")
    shutil.copy(shutil.which("ringside"), ".")
    write("sudoers", "Defaults !fqdn, !pam_session, !pam_acct_mgmt\n"
          "nobody ALL = NOPASSWD: ALL\n")
    os.chmod("sudoers", 0o440)
    sh("mount --bind sudoers /etc/sudoers")
    defer(sh, "umount /etc/sudoers")

    for command, uid in ((f"./{RECORD} -- id -u", NOBODY),
                         (f"sh -c './{RECORD} -- id -u'", 0)):
        equal(sh(f"{AS_NOBODY} sudo {command} 2>/dev/null"), str(uid))
        equal(os.stat("ringside.pftrace").st_uid, uid)

    # Only the recorder is elevated, and it writes to the front's descriptors.
    sh(f"{AS_NOBODY} ./{RECORD} -o /dev/stdout --json=/dev/fd/5 -- echo hello "
       "2>said 5>json | cat >piped")
    assert read("said").startswith("hello\n"), read("said")
    equal(json.loads(read("json"))["bytes"], os.path.getsize("piped"))
    assert_whole("piped")


main()
