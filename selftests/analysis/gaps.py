#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What a trace does not cover stays unknown."""

import bisect
import collections
import json
import random
import zlib

from asking import ask, report, rows, samples
from harness import equal, main
from recordings import cover, covered, lost, recorded, statistics
from traces import (BLOCKED, LINUX, MS, PREEMPTED, SLEEPING, START, encode,
                    event, kernel, marker, process, random_schedule, save,
                    span, switch, track, wake)

DEAD = 32
FORMS = "ours", "compact", "full"
State = collections.namedtuple("State", "start end code waker")


def drawn(kind, options=""):
    return rows(kind, f"--as-drawn --width 0 {options}")


def timeline(tid):
    return [(row["state"], row["start_time"] / MS, row["dur"] / MS)
            for row in drawn("process_thread_data", f"--tid {tid}")]


def slices(options=""):
    return {row["resolved"]["name"]: row["dur"] / MS
            for row in drawn("process_func_data", options)}


def poll(time, *cpus):
    return dict(timestamp=START + time, sys_stats=dict(cpu_stat=[
        dict(cpu_id=cpu, idle_ns=time + 1) for cpu in cpus]))


def truth_of(steps):
    """By tid, its states."""
    codes = {0: "R", PREEMPTED: "R+", SLEEPING: "S", BLOCKED: "D"}
    changes = collections.defaultdict(list)
    for step in steps:
        if step.state is None:
            changes[step.tid].append((step.time, "R", step.running))
        else:
            changes[step.running].append((step.time, codes[step.state], None))
            changes[step.tid].append((step.time, "Running", None))
    return {tid: [State(start, end, code, waker)
                  for (start, code, waker), (end, _, _)
                  in zip(own, own[1:] + [(steps[-1].time, None, None)])]
            for tid, own in changes.items() if tid}


def known_states():
    """By tid, the states that the file is said to show."""
    origin = report()["trace_start_ns"]
    found = collections.defaultdict(list)
    for row in drawn("process_thread_data"):
        start, more = origin + row["start_time"], row["resolved"]
        if row["state"] != "Unknown" and row["dur"]:
            found[row["tid"]].append(State(
                start, start + row["dur"], row["state"],
                0 if "woken_by_interrupt" in more else
                more.get("waker", {}).get("tid")))
    return found


def assert_invents_nothing(truth):
    """Each state is part of a true one. Returns how long they are in all."""
    total = 0
    for tid, states in known_states().items():
        for state in states:
            real = truth[tid][bisect.bisect(
                truth[tid], state.start, key=lambda each: each.start) - 1]
            assert (real.start <= state.start and state.end <= real.end and
                    real.code[0] == state.code[0] and
                    (real.code == "Running") == (state.code == "Running") and
                    state.waker in (None, real.waker)), (tid, state, real)
            total += state.end - state.start
    return total


def test_the_order_of_bundles_does_not_matter():
    steps = random_schedule(1, 600)
    for seed, form in enumerate(FORMS):
        save(*recorded(steps, form, random.Random(seed)))
        equal(known_states(), {
            tid: [state for state in states if state.end > state.start]
            for tid, states in truth_of(steps).items()})


def test_holes_never_make_a_wait():
    for seed in range(18):
        steps, choose = random_schedule(seed, 600), random.Random(seed)
        save(*recorded(steps, FORMS[seed % 3], choose, choose.randint(1, 4)))
        assert assert_invents_nothing(truth_of(steps)), seed


def test_cuts_never_make_a_wait():
    """At any byte, between two packets, and inside compressed packets."""
    kept = 0
    for seed in range(27):
        steps, choose = random_schedule(seed, 600), random.Random(seed)
        packets = recorded(steps, FORMS[seed % 3], choose, seed % 2)
        data = encode(*packets)
        if seed // 9 == 2:
            data = encode(LINUX, dict(compressed_packets=zlib.compress(data)))
        if seed // 9 == 1:
            save(*packets[:choose.randrange(2, len(packets))])
        else:
            save(data[:choose.randrange(len(data) // 5, len(data))])
        kept += bool(assert_invents_nothing(truth_of(steps)))
    assert kept > 9, kept


def test_a_poll_after_the_stop():
    events = (switch(0, 0, 0, 10), switch(90 * MS, 10, PREEMPTED, 11),
              poll(0, 0, 1), poll(1000 * MS, 0, 1))
    save(*covered(100 * MS, *events))
    equal(report()["duration_ns"], 100 * MS)
    equal(timeline(10), [("Running", 0, 90), ("R+", 90, 10)])
    equal([row["start_ns"] / MS for row in drawn("cpu_ability_data")],
          [100] * 3)

    # Other recorders do not say when they stopped.
    save(LINUX, statistics("START_OF_TRACE", 2), *events,
         kernel(100 * MS, 0, 1, cpu_idle={}), statistics("END_OF_TRACE", 2))
    equal(timeline(10),
          [("Running", 0, 90), ("R+", 90, 10), ("Unknown", 100, 900)])
    summary = report()
    equal((summary["total"]["unknown_ns"], summary["cpu_time_ns"]),
          (1800 * MS, 200 * MS))
    assert "50% busy" in ask("report").decode()


def test_a_quiet_cpu_is_covered():
    save(*covered(2000 * MS, switch(0, 0, 0, 10),
                  switch(MS, 10, BLOCKED, 0)))
    equal(timeline(10), [("Running", 0, 1), ("D", 1, 1999)])
    assert report()["stalls"][0]["partial"]
    assert b"unknown" not in ask("report")

    # In a file that is cut, only as far as each CPU is said to be.
    save(*covered(0, switch(0, 0, 0, 10), switch(MS, 10, BLOCKED, 0))[:-3],
         cover(0, until=900 * MS), cover(1, until=700 * MS))
    equal(timeline(10)[1:], [("D", 1, 699), ("Unknown", 700, 200)])
    equal(report()["warnings"], ["the trace ends before its recording did"])


def test_what_a_loss_hides():
    """CPU 1 is not seen from 20 ms to 60 ms."""
    save(*covered(
        100 * MS, *(process(pid, f"p{pid}") for pid in range(10, 15)),
        switch(0, 0, 0, 10), switch(5 * MS, 10, BLOCKED, 11),
        switch(8 * MS, 11, PREEMPTED, 12), marker(9 * MS, 12, "B|12|kept"),
        switch(0, 0, 0, 13, 1), marker(10 * MS, 13, "B|13|cut"),
        kernel(15 * MS, 13, 1, sys_enter=dict(id=231)),
        switch(20 * MS, 13, 0, 0, 1),
        dict(kernel(30 * MS, 13, 1, sched_process_exit=dict(pid=13)),
             trusted_packet_sequence_id=3),
        lost(20 * MS, switch(60 * MS, 0, 0, 14, 1)),
        marker(65 * MS, 12, "E|12"), wake(70 * MS, 12, 10),
        switch(80 * MS, 12, SLEEPING, 11)))

    equal(timeline(10), [("Running", 0, 5), ("D", 5, 15), ("Unknown", 20, 50),
                         ("R", 70, 30)])
    equal(timeline(11), [("Running", 5, 3), ("R+", 8, 12), ("Unknown", 20, 40),
                         ("R", 60, 20), ("Running", 80, 20)])
    equal(timeline(12), [("Running", 8, 72), ("S", 80, 20)])
    equal(timeline(13), [("Running", 0, 20), ("Unknown", 20, 10)])
    equal(slices(), dict(kept=56, cut=10, exit_group=5, lost_events=40))

    summary = report()
    stall, = summary["stalls"]
    equal((stall["duration_ns"], stall["chain"]), (15 * MS, []))
    equal((summary["total"]["unknown_ns"], summary["cpu_time_ns"]),
          (100 * MS, 160 * MS))
    assert b"unknown" in ask("report")


def test_a_loss_of_other_events_hides_no_state():
    save(*covered(
        100 * MS, switch(0, 0, 0, 10), switch(MS, 10, BLOCKED, 0),
        track(1, "fsync"),
        event(MS, 1, "TYPE_SLICE_BEGIN", "fsync", "fsync", path="a", tid=10),
        dict(lost(20 * MS, dict(ftrace_events=dict(cpu=0))),
             trusted_packet_sequence_id=3),
        event(90 * MS, 1, "TYPE_SLICE_END", cut_by_loss=1)))
    equal(timeline(10), [("Running", 0, 1), ("D", 1, 99)])
    equal(report()["files"][0]["worst_ns"], 19 * MS)


def test_what_a_task_leaves_open_ends_with_it():
    save(*covered(
        100 * MS, process(10, "brief"), switch(0, 0, 0, 10),
        marker(MS, 10, "C|10|heap|7"),
        kernel(2 * MS, 10, sys_enter=dict(id=231)),
        kernel(3 * MS, 10, sched_process_exit=dict(pid=10)),
        switch(5 * MS, 10, DEAD, 0)))
    equal(slices(), dict(exit_group=3))
    equal([each["end_ns"] for each in
           json.loads(ask("tracks --json"))["tracks"] if "most" in each],
          [5 * MS])


def test_a_cut_stretches_no_slice():
    """The slices' packets lag behind the switches', as they can in a file."""
    def fsync(start, end):
        return span(start * MS, end * MS, 1, "fsync", "fsync", path="a",
                    tid=10)

    whole = b"".join(
        part if isinstance(part, bytes) else encode(part) for part in covered(
            1000 * MS, track(1, "fsync"), track(2, "own"),
            switch(0, 0, 0, 10), cover(0, until=999 * MS),
            cover(1, until=999 * MS), fsync(0, 30), fsync(40, 50),
            span(60 * MS, 70 * MS, 2, "request"), fsync(80, 81)))
    for size in range(len(whole) // 3, len(whole), 23):
        save(whole[:size])
        assert max(slices().values(), default=0) <= 30, size


def test_events_that_are_missing_unmarked():
    """
    11 is woken twice, so its switches are left out. 12 never gets the CPU
    that it waits for.
    """
    save(LINUX, switch(0, 0, 0, 10), wake(MS, 10, 11), wake(2 * MS, 10, 12),
         wake(3 * MS, 10, 11), switch(91 * MS, 10, SLEEPING, 11),
         wake(92 * MS, 11, 13), switch(93 * MS, 11, SLEEPING, 13),
         marker(100 * MS, 13, "last"))
    equal([(each["tid"], each["duration_ns"])
           for each in report()["latencies"]], [(13, MS)])
    assert "switches are missing" in report()["warnings"][0]


def test_other_recorders_and_releases():
    for path in samples("released/*/*.pftrace"):
        summary = report(path=path)
        equal((path, bool(summary["total"]["unknown_ns"])),
              (path, bool(summary["lost"])))
    for path in samples("public/*.pftrace"):
        assert not any("ends before" in warning
                       for warning in report(path=path)["warnings"]), path
    path, = samples("public/android-nia.pftrace")
    assert b"busy" not in ask(f"report {path}")
    path, = samples("public/systing.pftrace")
    assert report(path=path)["latencies"][0]["duration_ns"] < 50 * MS


def test_windows_share_a_loss():
    save(*covered(100 * MS, switch(0, 0, 0, 10), switch(20 * MS, 10, 0, 0),
                  lost(20 * MS, switch(60 * MS, 0, 0, 10), 1001),
                  switch(90 * MS, 10, 0, 0),
                  lost(90 * MS, dict(ftrace_events=dict(cpu=0)), 100)))
    windows = [report(options) for options in (
        "--end 30ms", "--start 30ms --end 95ms", "--start 95ms")]
    equal([each["lost"] for each in windows], [250, 801, 50])
    equal([(each["start_ns"] / MS, each["duration_ns"] / MS)
           for each in windows[1]["losses"]], [(30, 30), (90, 5)])


def test_offline_cpus_are_not_idle():
    """CPU 1 is offline all along, and CPU 2 from 50 ms."""
    save(*covered(100 * MS, poll(0, 0, 2), poll(70 * MS, 0),
                  switch(0, 0, 0, 10), switch(0, 0, 0, 11, 2),
                  switch(50 * MS, 11, SLEEPING, 0, 2), cpus=3))
    assert b"on 2 CPUs, 100% busy" in ask("report")


main(needs_module=False)
