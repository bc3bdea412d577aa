#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What a trace holds besides events, and how it got to the file."""

import os
import re
import subprocess
import time

from asking import TRACE, report
from harness import (BUILD, IS_X86, TESTS, Skip, boottime, counted, defer,
                     equal, main, need_x86, sh)
from pftrace import ask_importer
from recorder import Recorder, record

REALTIME, MONOTONIC, BOOTTIME = 1, 3, 6


def snapshots(trace):
    return [{clock.clock_id: clock.timestamp for clock in snapshot.clocks}
            for snapshot in trace.payloads("clock_snapshot")]


def test_protoc_knows_every_field():
    record("-e @default,@sched,@syscalls,@irq,@fs,@memory -- "
           "sh -c 'echo text >file; sync file'")
    with open("ringside.pftrace") as file:
        text = subprocess.check_output(
            ["protoc", f"-I{TESTS}/../../protos",
             "--decode=perfetto.protos.Trace", "trace.proto"], stdin=file)

    assert not re.search(rb"^ *\d+(:| {)", text, re.M)
    for field in (b"compact_sched", b"sys_enter", b"process_tree",
                  b"kernel_symbols", b"system_info", b"ftrace_stats",
                  b"track_event", b"inode_file_map", b"sys_stats",
                  b"process_stats", b"generic"):
        assert field + b" {" in text, field


def test_a_busy_recording_is_patched_and_stamped():
    trace = record("-e @syscalls -- workload syscalls 3000")
    first, last = trace.payloads("trace_stats")
    stats, = last.buffer_stats

    assert stats.patches_succeeded > 0 and last.flushes_succeeded > 0
    equal(stats.patches_succeeded, trace.summary["patches"])
    equal((stats.patches_failed, stats.abi_violations, stats.chunks_discarded,
           last.invalid_packets, last.flushes_failed), (0, 0, 0, 0, 0))
    equal(stats.chunks_read, stats.chunks_written)
    assert all(packet.HasField("trusted_uid")
               and packet.trusted_packet_sequence_id
               for packet in trace.packets)

    equal(trace.summary["bytes"], os.path.getsize(trace.path))
    start, end = trace.payloads("ftrace_stats")
    equal(sum(cpu.read_events for cpu in end.cpu_stats),
          trace.summary["events"])
    equal(trace.summary["events"], len(trace.events) - sum(
        len(trace.select(name)) for name in ("task_cgroup", "exit")))


def test_clocks_and_system():
    before = time.time_ns(), time.monotonic_ns(), boottime()
    trace = record("-t 2.5s")
    after = time.time_ns(), time.monotonic_ns(), boottime()

    assert len(snapshots(trace)) >= 3
    for snapshot in snapshots(trace):
        equal(sorted(snapshot), [1, 2, 3, 4, 5, 6])
        for low, clock, high in zip(before, (REALTIME, MONOTONIC, BOOTTIME),
                                    after):
            assert low < snapshot[clock] < high

    name, = [info.utsname for info in trace.payloads("system_info")]
    system = os.uname()
    equal((name.sysname, name.release, name.version, name.machine),
          (system.sysname, system.release, system.version, system.machine))
    trace.ask_importer("clocks", wall_clock=f"""
        to_realtime(trace_end()) between {before[0]} and {after[0]}""")


def step_clock(ns):
    time.clock_settime_ns(time.CLOCK_REALTIME, time.time_ns() + ns)


def test_each_clock_step_has_its_snapshot():
    hour = 3600 * 10**9
    recorder = Recorder("-e cpu_idle")
    for _ in range(4):
        step_clock(hour)
        defer(step_clock, -hour)
        time.sleep(0.25)
    offsets = [snapshot[REALTIME] - snapshot[BOOTTIME]
               for snapshot in snapshots(recorder.finish())]
    equal({round((offset - offsets[0]) / hour) for offset in offsets},
          {0, 1, 2, 3, 4})


def test_the_bridge_does_not_feed_itself():
    trace = record("-e @default,@syscalls -t 2s")
    bridge = {tid for tid, thread in trace.threads().items()
              if thread.name.startswith("ringside")}
    assert 0 < sum(event.pid in bridge for event in
                   trace.select("sys_enter")) < 500


def test_a_build_beside_a_writer():
    if not os.path.ismount("/scratch"):
        raise Skip("this needs the guest's disk")
    trace = record(f"-- {TESTS}/lib/build.sh")
    names = {tid: thread.name for tid, thread in trace.threads().items()}
    equal(list(names.values()).count("cc1"), 4)

    # On x86 the wait for a buffer is a tail call, and so leaves no frame.
    journal = "jbd2" if IS_X86 else "__wait_on_buffer"
    assert any(trace.symbols[event.fields["caller"]].startswith(journal)
               for event in trace.select("sched_blocked_reason", io_wait=1))
    trace.ask_importer(
        "build",
        compilers="(select count(*) from thread where name = 'cc1') = 4",
        reasons="exists (select 1 from thread_state where io_wait "
                f"and blocked_function glob '{journal}*')")


@counted
def test_the_demo():
    need_x86("nginx is fetched for x86-64 only")
    sh(f"{TESTS}/../programs/demo.sh {BUILD}/selftests/programs/nginx {TRACE}")

    first = report()["findings"][0]
    equal((first["kind"], first["culprit"]["process"]), ("sleep", "backend"))
    equal([link["process"] for link in first["chain"]],
          ["curl", "nginx", "backend"])
    assert first["share"] > 0.95, first
    ask_importer(TRACE, "demo")


main()
