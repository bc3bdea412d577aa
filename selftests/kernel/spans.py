#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""A trace says what time it covers, and the report claims no more."""

import json
import os
import time

from asking import TRACE, report
from harness import (boottime, defer, equal, main, need_cpus, slow, spawn,
                     wait_until, write)
from perfetto import Session, ftrace, start_producer, start_traced
from recorder import Recorder, record, ringside

LOOP = "sh -c 'while :; do :; done'"


def assert_agrees(summary, path=TRACE):
    found = report(path=path)
    equal([found[key] for key in ("duration_ns", "events", "lost")],
          [summary[key] for key in ("duration_ns", "events", "lost")])
    equal(found["total"]["unknown_ns"], 0)
    equal(found["warnings"], [])
    return found


@slow
def test_the_last_poll_stretches_nothing():
    for _ in range(3):
        spawn(f"taskset -c 0 {LOOP}")
    trace = record("-t 1s")
    found = assert_agrees(trace.summary)
    equal(found["cpu_time_ns"], found["cpus"] * found["duration_ns"])

    start = found["trace_start_ns"]
    assert min(event.time for event in trace.events) >= start
    assert start + found["duration_ns"] < max(
        packet.timestamp for packet in trace.packets
        if packet.HasField("sys_stats"))
    trace.ask_importer("spans")


def test_a_quiet_recording_lasts_its_time():
    summary = record("-e mark_victim -t 500ms").summary
    assert summary["duration_ns"] >= 5e8
    assert_agrees(summary)


def test_pieces_add_up():
    recorder = Recorder("--split 300ms")
    wait_until(lambda: os.path.exists("ringside.0002.pftrace"))
    summary = recorder.end()
    pieces = [report(path=path) for path in summary["files"]]
    equal(sum(each["events"] for each in pieces), summary["events"])
    equal(pieces[-1]["trace_start_ns"] + pieces[-1]["duration_ns"] -
          pieces[0]["trace_start_ns"], summary["duration_ns"])
    for old, new in zip(pieces, pieces[1:]):
        assert (old["trace_start_ns"] + old["duration_ns"] <=
                new["trace_start_ns"])


def test_a_full_file():
    spawn("workload syscalls 1000000000")
    summary = record("-e @syscalls --max-size 256K").summary
    equal([report()[key] for key in ("duration_ns", "events")],
          [summary[key] for key in ("duration_ns", "events")])


def test_a_snapshot():
    recorder = Recorder("--flight 10s")
    summary = json.loads(ringside("snapshot --json").stdout)
    recorder.end()
    assert_agrees(summary, summary["file"])


def test_under_traced():
    start_traced()
    session = Session(start_producer(), "buffers { size_kb: 8192 }\n" +
                      ftrace("oom/mark_victim"))
    began = boottime()
    time.sleep(0.3)
    ended = boottime()
    session.finish().ask_importer("spans under traced")
    found = report(path=session.file)
    assert found["trace_start_ns"] < began
    assert found["trace_start_ns"] + found["duration_ns"] > ended
    equal(found["warnings"], [])


def test_an_offline_cpu_is_not_counted():
    need_cpus(2)
    cpus = os.cpu_count()
    online = "/sys/devices/system/cpu/cpu1/online"
    defer(write, online, 1)
    write(online, 0)
    for options in "", "-e sched_switch":
        found = assert_agrees(record(f"{options} -t 100ms").summary)
        equal((found["cpus"], found["cpu_time_ns"]),
              (cpus - 1, (cpus - 1) * found["duration_ns"]))


main()
