#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Delivered + lost = produced, and each loss is marked where it happened."""

import os
import signal
import time

from harness import (IS_X86, boottime, defer, equal, load_module, main,
                     need_cpus, read, sh, spawn, write)
from recorder import Recorder

STORM = "/sys/module/ringside_storm/parameters"


def stay_off_cpu_1():
    need_cpus(2)
    cpus = os.sched_getaffinity(0)
    defer(os.sched_setaffinity, 0, cpus)
    os.sched_setaffinity(0, cpus - {1})


def storm(ring_size, frozen):
    """Returns how many events were lost. CPU 1 never idles of itself."""
    stay_off_cpu_1()
    load_module("ringside_storm")
    spawn("taskset -c 1 sh -c 'while :; do :; done'")
    time.sleep(0.5)

    recorder = Recorder(f"-e cpu_idle -b {ring_size}")
    if frozen:
        # More than the smallest ring holds, even where a page is 64K.
        with recorder.frozen():
            write(f"{STORM}/storm", "1 400 6000")
    else:
        write(f"{STORM}/storm", "1 400")
    fired = [int(count) for count in read(f"{STORM}/fired").split(",")]
    trace = recorder.finish()
    assert all(fired if IS_X86 else fired[:-1]), fired

    numbers = [[] for _ in fired]
    for event in trace.select("cpu_idle"):
        if event.cpu == 1:
            state = event.fields["state"]
            equal(event.fields["cpu_id"], ~state & 0xffffffff)
            numbers[(state >> 28) - 1].append(state & 0xfffffff)
    for seen in numbers:
        equal(seen, sorted(set(seen)))

    lost = sum(loss.count for loss in trace.losses if loss.cpu == 1)
    equal(sum(map(len, numbers)) + lost, sum(fired))
    return lost


def test_nested_writers():
    equal(storm("16M", frozen=False), 0)


def test_nested_writers_overflow():
    assert storm("32K", frozen=True) > 0


def test_nested_writers_race_the_reader():
    storm("32K", frozen=False)


def test_each_gap_is_marked_with_its_count():
    stay_off_cpu_1()
    caller = spawn("taskset -c 1 workload bursts 2000")
    os.waitpid(caller.pid, os.WUNTRACED)

    recorder = Recorder("-e sys_enter -b 32K")
    for _ in range(3):
        with recorder.frozen():
            caller.send_signal(signal.SIGCONT)
            os.waitpid(caller.pid, os.WUNTRACED)
        time.sleep(0.5)
    trace = recorder.finish()

    calls = [event for event in trace.select("sys_enter")
             if event.cpu == 1 and event.fields["args"][1:3] == [2, 3]]
    marks = {loss.after: loss.count for loss in trace.losses if loss.cpu == 1}
    gaps = {a.time: b.fields["args"][0] - a.fields["args"][0] - 1
            for a, b in zip(calls, calls[1:])}
    gaps = {time: count for time, count in gaps.items() if count}
    equal(len(gaps), 2)
    equal(gaps, {time: marks.get(time) for time in gaps})
    equal(sum(loss.count for loss in trace.losses), trace.summary["lost"])


def test_a_loss_is_reported_everywhere():
    recorder = Recorder("-b 32K --strict")
    with recorder.frozen():
        sh("taskset 1 workload pingpong 3000")
    resumed = boottime()
    sh("sleep 0.2; taskset 1 workload pingpong 10")
    trace = recorder.finish(status=1)
    lost = trace.summary["lost"]

    assert lost > 0 and "try -b " in recorder.stderr
    equal(sum(loss.count for loss in trace.losses), lost)
    equal(sum(cpu.dropped_events for cpu in
              trace.payloads("ftrace_stats")[-1].cpu_stats), lost)

    start = min(loss.after for loss in trace.losses if loss.cpu == 0)
    trace.ask_importer(
        "loss", clean=False,
        flagged="exists (select 1 from stats where value and idx = 0 "
                "and name = 'ftrace_cpu_has_data_loss')",
        counted=f"(select sum(value) from stats where "
                f"name = 'ftrace_cpu_dropped_events_delta') = {lost}",
        nobody_is_blamed=f"""
            (select tid from sched join thread using (utid) where cpu = 0
             and {(start + resumed) // 2} between ts and ts + dur) = 0""",
        recovers=f"""
            exists (select 1 from sched join thread using (utid)
                    where name = 'pong' and ts > {resumed})""")


def test_cpu_hotplug():
    need_cpus(2)
    online = "/sys/devices/system/cpu/cpu1/online"
    defer(write, online, 1)
    write(online, 0)

    recorder = Recorder("-e @default,@syscalls -b 16M")
    for _ in range(3):
        write(online, 1)
        sh("taskset -c 1 workload syscalls 50")
        write(online, 0)
    trace = recorder.finish()

    equal(trace.summary["lost"], 0)
    equal([event.cpu for event in
           trace.select("sys_enter", args=[49, 2, 3, 4, 5, 2**64 - 1])],
          [1, 1, 1])
    trace.ask_importer("hotplug", ran="""
        (select count(distinct utid) from sched join thread using (utid)
         where cpu = 1 and name = 'workload') = 3""")


main()
