# SPDX-License-Identifier: GPL-2.0-only
"""Small traces that tell a story, with times in milliseconds."""

from traces import (CLEARED, LINUX, MS, PREEMPTED, SLEEPING, block, encode,
                    event, kernel, marker, process, sample, span, stacks,
                    switch, symbols, track, wake)


def slow_fsync(name="db"):
    """db waits for the journal, which waits for the disk, which dd fills."""
    return [
        LINUX, symbols("jbd2_log_wait_commit", "wait_on_buffer"),
        process(10, name), process(20, "jbd2", ppid=2), process(30, "dd"),
        dict(CLEARED, interned_data=stacks("main;commit", "main;parse")),
        track(1, thread=dict(pid=10, tid=10)),
        track(2, "fsync", parent_uuid=1),
        track(3, "Block requests"), track(4, "vda", parent_uuid=3),
        switch(0, 0, 0, 10), marker(1 * MS, 10, "B|10|request"),
        *(sample(ms * MS, 10, 1 + ms % 3 // 2) for ms in range(9)),
        span(10 * MS, 82 * MS, 2, "fsync /db/wal", "fsync", path="/db/wal",
             tid=10),
        wake(10 * MS, 10, 20), block(11 * MS, 10, 1, into=20, io=0),
        block(12 * MS, 20, 2),
        span(5 * MS, 70 * MS, 4, "write vda", "block", device="vda",
             bytes=1 << 20, tid=30),
        wake(75 * MS, 0, 20), switch(75 * MS, 0, 0, 20), wake(77 * MS, 20, 10),
        switch(80 * MS, 20, SLEEPING, 10),
        *(span((83 + ms * 4) * MS, (84 + ms * 5) * MS, 2, "fsync /db/wal",
               "fsync", path="/db/wal", tid=10) for ms in range(3)),
        marker(99 * MS, 10, "E|10"), switch(100 * MS, 10, SLEEPING, 0)]


def spikes():
    """api is throttled on CPU 0, and web waits behind hog on CPU 1."""
    move = dict(event_name="task_cgroup", field=[
        dict(name="pid", int_value=10),
        dict(name="path", str_value="/system.slice/api.service/workers")])
    return [
        LINUX, process(10, "api"), process(20, "web"), process(30, "hog"),
        track(1, "CPU quota"),
        track(2, "/system.slice/api.service", parent_uuid=1),
        kernel(0, 10, generic=move), switch(0, 0, 0, 10),
        switch(10 * MS, 10, PREEMPTED, 0), switch(92 * MS, 0, 0, 10),
        span(10 * MS, 90 * MS, 2, "throttled", "throttle", cpu=0,
             cgroup="/system.slice/api.service"),
        switch(100 * MS, 10, SLEEPING, 0),
        encode(switch(0, 0, 0, 30, cpu=1), wake(20 * MS, 0, 20),
               switch(50 * MS, 30, SLEEPING, 20, cpu=1),
               switch(55 * MS, 20, SLEEPING, 0, cpu=1))]


def ages():
    """Many wait at once for as long as a trace can last, so sums overflow."""
    end, tids = 2**61, range(11, 19)
    move = dict(event_name="task_cgroup", field=[
        dict(name="pid", int_value=30), dict(name="path", str_value="/a")])
    return [
        LINUX, symbols("writeback"), process(10, "dd", threads=tids),
        track(1, "fsync"), span(0, end, 1, "fsync", "fsync", path="a", tid=20),
        *(block(0, tid, 1) for tid in tids),
        kernel(0, 30, generic=move), switch(0, 0, 0, 30),
        switch(1, 30, PREEMPTED, 0), track(2, "/a"),
        *(event(1, 2, "TYPE_SLICE_BEGIN", "throttled", "throttle", cpu=0,
                cgroup="/a") for _ in tids),
        switch(end, 0, 0, 30)]
