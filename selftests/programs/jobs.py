#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Records jobs with a planted cause, and healthy. This takes one CPU."""

import os

from harness import defer, make_cgroup, sh, spawn, wait_until, wchan, write
from rehearsal import rehearse
from stage import PREPARED, inside, install, main, make_disk, record


def record_table(name, limit, status=0):
    """It needs 32 MiB. Returns what its cgroup counted."""
    cgroup = make_cgroup(name)
    write(f"{cgroup}/memory.max", limit)
    record(name, f"-- {inside(cgroup, 'table 32')}", status)
    counts = sh(f"cat {cgroup}/memory.stat {cgroup}/memory.events")
    return {key: int(value)
            for key, value in map(str.split, counts.splitlines())}


def test_thrash():
    swap = make_disk(200)
    sh(f"mkswap -q {swap}; swapon {swap}")
    defer(sh, f"swapoff {swap}")
    install("table")
    rehearse("table 1")
    assert record_table("thrash", "16M")["pgmajfault"] > 1000
    assert not record_table("thrash-healthy", "64M")["pgscan"]


def test_oom():
    install("table")
    rehearse("table 1")
    assert record_table("oom", "16M", status=128 + 9)["oom_kill"]
    assert not record_table("oom-healthy", "64M")["oom_kill"]


def record_bank(name, order, is_ready):
    bank = spawn(f"bank {order}")
    wait_until(lambda: is_ready(
        [wchan(tid) for tid in os.listdir(f"/proc/{bank.pid}/task")]), 3600)
    record(name, f"-t 2s -p {bank.pid}")
    record(f"{name}-machine", "-t 2s")
    bank.kill()


def test_deadlock():
    install("bank", f"{PREPARED}/bank")
    record_bank("deadlock", "crossed",
                lambda waits: sum("futex" in each for each in waits) == 3)
    record_bank("deadlock-healthy", "ordered", lambda waits: len(waits) == 3)


main()
