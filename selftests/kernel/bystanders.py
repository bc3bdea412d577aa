#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Under a filter, the tasks that it leaves out appear by name alone."""

import os
import shutil
from subprocess import PIPE

from harness import (defer, main, make_cgroup, need_cpus, sh, spawn,
                     wait_until, write)
from recorder import Recorder

QUICK = "-e sched/sched_switch"


def start_bystander():
    """Starts one now, and returns a command for another."""
    os.mkdir("secret-folder")
    shutil.copy("/bin/sh", "secret-folder/latecomer")
    spawn("sh -c ': >there; read _' secret-early", stdin=PIPE)
    wait_until(lambda: os.path.exists("there"))
    return "secret-folder/latecomer -c '(:)' secret-late"


def check(path="ringside.pftrace"):
    with open(path, "rb") as file:
        trace = file.read()
    assert b"secret" not in trace
    assert b"latecomer" in trace and b"chosen-argument" in trace


def run_beside(arguments):
    later = start_bystander()
    recorder = Recorder(f"{QUICK} {arguments}")
    sh(later)
    return recorder


def test_without_a_filter_all_arguments_are_there():
    run_beside("").finish()
    with open("ringside.pftrace", "rb") as file:
        trace = file.read()
    for word in b"secret-early", b"secret-late", b"secret-folder":
        assert word in trace, word


def test_by_process():
    chosen = spawn("sh -c ': >up; read _' chosen-argument", stdin=PIPE)
    wait_until(lambda: os.path.exists("up"))
    run_beside(f"-p {chosen.pid}").finish()
    check()


def test_by_command():
    recorder = run_beside("--only-command -- sh -c "
                          "'until [ -e done ]; do sleep 0.1; done' "
                          "chosen-argument")
    write("done", "")
    assert recorder.process.wait() == 0
    check()


def test_by_cgroup_in_a_snapshot():
    folder = make_cgroup("chosen")
    recorder = run_beside("--cgroup /chosen --flight 1m -b 1M")
    sh(f"echo $$ >{folder}/cgroup.procs; exec sh -c : chosen-argument")
    sh("ringside snapshot -o snapshot 2>&1")
    recorder.end()
    check("snapshot")


def test_by_cpu():
    need_cpus(2)
    allowed = os.sched_getaffinity(0)
    defer(os.sched_setaffinity, 0, allowed)
    os.sched_setaffinity(0, {0})
    recorder = run_beside("-C 1")
    sh("taskset -c 1 sh -c : chosen-argument")
    recorder.finish()
    check()


main()
