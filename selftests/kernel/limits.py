#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Under a limit on memory or tasks, it fits or says why not."""

import json
import os
import re
import subprocess

from harness import equal, main, make_cgroup, mount, read, sh, slow, write
from pftrace import Trace
from recorder import ringside

FLOOD = "workload syscalls 150000"


def limited(name, **limits):
    """A cgroup's folder, and a prefix that runs a command in it."""
    write("/sys/fs/cgroup/cgroup.subtree_control", "+memory +pids")
    folder = make_cgroup(name)
    for key, value in limits.items():
        write(f"{folder}/{key.replace('_', '.')}", value)
    return folder, f"sh -c 'echo $$ >{folder}/cgroup.procs; exec \"$@\"' -"


def assert_nothing_was_killed(folder):
    assert "oom_kill 0" in read(f"{folder}/memory.events")


def test_a_flight_recorder_fits_64_mib():
    folder, inside = limited("small", memory_max="64M", memory_swap_max=0)
    result = ringside("record --flight 10m -e @default,@syscalls --background",
                      inside)
    equal(result.returncode, 0)
    sh(FLOOD)
    path = sh("ringside snapshot 2>&-; ringside stop 2>&-")
    assert Trace(path).packets
    assert_nothing_was_killed(folder)


def test_a_streaming_one_fits_24_mib():
    folder, inside = limited("small", memory_max="24M", memory_swap_max=0)
    result = ringside("record -e @default,@syscalls --background", inside)
    equal(result.returncode, 0)
    assert "to fit the cgroup's memory limit of 24" in result.stderr
    sh(FLOOD)
    summary = json.loads(sh("ringside stop --json 2>&-"))
    assert summary["ok"] and summary["events"] > 10000, summary
    assert_nothing_was_killed(folder)


@slow
def test_a_file_in_memory_ends_before_the_limit():
    folder, inside = limited("small", memory_max="24M", memory_swap_max=0)
    mount("-t tmpfs memory", "memory")
    sh(f"{inside} ringside record -e @syscalls -o memory/t --background 2>&-")
    sh("while ringside status | grep -q running; do "
       "workload syscalls 20000; done")
    assert "limit on that is reached" in ringside("stop").stderr
    assert os.path.getsize("memory/t") > 1 << 20
    assert_nothing_was_killed(folder)


def test_what_cannot_fit_is_refused_with_the_numbers():
    for limit, options in ("12M", ""), ("64M", "-b 64M"):
        folder, inside = limited(limit, memory_max=limit, memory_swap_max=0)
        result = ringside(f"record -t 10ms {options}", inside)
        equal((result.returncode, result.stderr.count("\n")), (1, 1))
        assert re.search(rf"needs [\d.]+ MiB .* limit of {limit[:2]}.* leaves",
                         result.stderr), result.stderr
        assert_nothing_was_killed(folder)
    equal(os.listdir(), [])


def test_a_limit_on_tasks_gives_a_message():
    sh("ringside record -e sched_switch -t 10ms -o t 2>&-")
    assert Trace("t").packets
    for count, arguments in ((1, "record -t 10ms"), (2, "record -t 10ms"),
                             (1, "view t")):
        _, inside = limited(f"{count}{arguments[0]}", pids_max=count)
        result = ringside(arguments, inside)
        equal((result.returncode, result.stderr.count("\n")), (1, 1))
        assert re.search("pids.max|temporarily", result.stderr), result.stderr


@slow
def test_a_limit_on_addresses_gives_a_message():
    sh("ringside record -e @default,@syscalls -o t -- workload syscalls 50000"
       " 2>&-")
    refused = 0
    for kib in range(24000, 64000, 8000):
        result = subprocess.run(f"ulimit -v {kib}; exec ringside report t",
                                shell=True, capture_output=True, text=True)
        assert result.returncode in (0, 1, 127), (kib, result)
        refused += "out of memory" in result.stderr
    assert refused


main()
