#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The fast lane against ftrace, event by event and field by field."""

import os
import subprocess

from ftrace import IN_HARDIRQ, IN_SOFTIRQ, Ftrace, assert_same
from harness import (KERNEL, counted, defer, equal, main, read, set_for_test,
                     sh, spawn, wait_until, wchan)
from recorder import Recorder, record

DISK_IO = "dd if=/dev/zero of=file bs=4k count=20 oflag=dsync status=none"
MIXED = (f"workload pingpong 300 & nice -n 7 {DISK_IO} & "
         "chrt -f 9 workload threads one two & workload forks 5; "
         "chrt -d -T 5000000 -P 10000000 0 sleep 0.01; wait")

RACY = dict(sched_waking="target_cpu", sched_wakeup="target_cpu")
# Until then each probe read the state itself, while a waker could change it.
if KERNEL < (5, 18):
    RACY["sched_switch"] = "prev_state"


def compare(events, workload, **facts):
    recorder = Recorder("-b 16M -e " + ",".join(events))
    ftrace = Ftrace(events)
    sh(workload)
    ftrace.stop()
    trace = recorder.finish()
    theirs = ftrace.finish()

    equal(trace.summary["lost"], 0)
    for name, fact in facts.items():
        assert_same(trace.select(name),
                    [event for event in theirs if event.name == name],
                    lambda event: fact(event, trace),
                    racy=RACY.get(name))
    return trace


def fields(*names):
    return lambda event, _: (event.pid, *(event.fields[n] for n in names))


def settled_name(event, trace, pid_field, comm_field):
    """A task is given its new name a moment after its rename event."""
    if not hasattr(trace, "renames"):
        trace.renames = trace.select("task_rename")
    name = event.fields[comm_field]
    for rename in trace.renames:
        if (rename.fields["pid"] == event.fields[pid_field]
                and rename.fields["oldcomm"] == name
                and rename.cpu != event.cpu and rename.time < event.time):
            return rename.fields["newcomm"]
    return name


def switch(event, trace):
    state = [] if "sched_switch" in RACY else ["prev_state"]
    return (*fields(*state, "next_pid", "next_prio")(event, trace),
            settled_name(event, trace, "next_pid", "next_comm"))


def context(event):
    flags = event.fields.get("flags", event.fields.get("common_flags", 0))
    return flags & IN_HARDIRQ or flags & IN_SOFTIRQ


def woken(event, trace):
    return (event.fields["pid"], event.fields["prio"],
            settled_name(event, trace, "pid", "comm"))


def waking(event, trace):
    return (event.pid, context(event), *woken(event, trace))


def wakeup(event, trace):
    return (0 if context(event) else event.pid, *woken(event, trace))


def test_scheduler():
    trace = compare(
        ["sched/sched_switch", "sched/sched_waking", "sched/sched_wakeup",
         "power/cpu_idle"], MIXED,
        sched_switch=switch, sched_waking=waking, sched_wakeup=wakeup,
        cpu_idle=fields("state", "cpu_id"))

    assert {context(event) for event in trace.select("sched_waking")} >= {
        0, IN_HARDIRQ}
    assert {event.fields["next_prio"] for event in
            trace.select("sched_switch")} >= {-1, 90, 120, 127}
    trace.ask_importer(
        "scheduler",
        every_cpu=f"(select count(distinct cpu) from sched) = "
                  f"{len(os.sched_getaffinity(0))}",
        all_named="not exists (select 1 from sched join thread using (utid) "
                  "where name is null or upid is null)",
        ping_wakes_pong="""
            (select count(*) from thread_state s
             join thread t on t.utid = s.utid
             join thread w on w.utid = s.waker_utid
             where t.name = 'pong' and w.name = 'ping') > 10""",
        interrupts_wake="exists (select 1 from thread_state "
                        "where irq_context = 1)")


@counted
def test_times_are_within_a_microsecond_of_ftraces():
    """From the compact form, the other two rings and the generic lane."""
    compare(["sched/sched_switch", "sched/sched_waking", "power/cpu_idle",
             "sched/sched_process_exit", "block/block_rq_complete",
             "signal/signal_generate"],
            f"workload pingpong 50; workload forks 5; {DISK_IO}",
            sched_switch=switch, sched_waking=waking,
            cpu_idle=fields("state"), sched_process_exit=fields("pid"),
            block_rq_complete=fields("sector"),
            signal_generate=fields("sig", "pid"))


def test_wakings_without_switches():
    compare(["sched/sched_waking"], MIXED, sched_waking=wakeup)


def test_task_life_cycle():
    compare(
        ["task/task_newtask", "task/task_rename", "sched/sched_process_exec",
         "sched/sched_process_exit", "sched/sched_process_free"],
        f"choom -n 33 -- sh -c '{MIXED}'; workload thread-exec sleep 0.3",
        task_newtask=fields("pid", "comm", "clone_flags", "oom_score_adj"),
        task_rename=fields("pid", "oldcomm", "newcomm", "oom_score_adj"),
        sched_process_exec=fields("filename", "pid", "old_pid"),
        sched_process_exit=fields("comm", "pid", "prio"),
        sched_process_free=fields("comm", "pid", "prio"))


def test_syscalls():
    trace = compare(["raw_syscalls/sys_enter", "raw_syscalls/sys_exit"],
                    "workload syscalls 100; ! cat missing 2>&-",
                    sys_enter=fields("id", "args"),
                    sys_exit=fields("id", "ret"))
    assert trace.select("sys_enter", args=[99, 2, 3, 4, 5, 2**64 - 1])
    assert trace.select("sys_exit", ret=-2)
    trace.ask_importer(
        "syscalls",
        named="(select count(*) from slice where name = 'sys_getppid') >= 100")


def test_every_uninterruptible_wait_has_a_reason():
    # Other tracers need these statistics, which a kernel can be built without.
    schedstats = "/proc/sys/kernel/sched_schedstats"
    if os.path.exists(schedstats):
        set_for_test(schedstats, 0)
    trace = record(f"-- sh -c '{MIXED}'")
    reasons = trace.select("sched_blocked_reason")

    for cpu in os.sched_getaffinity(0):
        waits = [event.pid for event in trace.select("sched_switch",
                                                     prev_state=2)
                 if event.cpu == cpu]
        equal([event.fields["pid"] for event in reasons if event.cpu == cpu],
              waits)
    assert all(event.fields["caller"] in trace.symbols for event in reasons)
    equal({event.fields["io_wait"] for event in reasons}, {0, 1})
    trace.ask_importer(
        "blocked",
        all_have_functions="not exists (select 1 from thread_state where "
                           "state = 'D' and blocked_function is null)",
        dd_waits_for_io="exists (select 1 from thread_state join thread "
                        "using (utid) where name = 'dd' and io_wait)")


def test_the_blocking_function_is_the_kernels_wchan():
    os.mkfifo("gate")
    defer(lambda: os.close(os.open("gate", os.O_RDWR)))
    for events in "@default", "sched_blocked_reason":
        recorder = Recorder(f"-e {events}")
        stuck = spawn("workload stuck gate", stdout=subprocess.DEVNULL)
        wait_until(lambda: read(f"/proc/{stuck.pid}/task/{stuck.pid}/children")
                   and wchan(stuck.pid) != "0")
        function = wchan(stuck.pid)
        trace = recorder.finish()
        sh(": >gate")
        stuck.wait()

        last = trace.select("sched_blocked_reason", pid=stuck.pid)[-1]
        equal((trace.symbols[last.fields["caller"]], last.fields["io_wait"]),
              (function, 0))


main()
