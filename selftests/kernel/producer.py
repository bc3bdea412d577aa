#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""ringside producer, under Perfetto's own traced and perfetto."""

import os
import pathlib
import signal
import socket
import subprocess
import time

import sys_stats_counters_pb2 as counters
from asking import histories
from harness import (boottime, defer, equal, main, make_cgroup, read, sh,
                     wait_until, write)
from perfetto import (Application, Daemon, Session, ftrace, perfetto, program,
                      source, start_producer, start_traced)
from pftrace import Trace
from recorder import recordings, ringside
from trace_pb2 import TracePacket

BUFFER = "buffers { size_kb: 16384 }\n"
SCHED = "sched/sched_switch sched/sched_waking"
GETPPID = 'syscall_events: "sys_getppid"'
SCHEDULED = "(select count(*) from sched) > 10"
TIMED = "track_event", "sys_stats", "process_stats"
BOOTTIME = 6


def start():
    start_traced()
    return start_producer()


def call_getppid(count):
    """Returns the caller's pid."""
    # Without a shell, which would make that call too.
    caller = subprocess.Popen(["workload", "syscalls", str(count)])
    equal(caller.wait(), 0)
    return caller.pid


def calls(trace, pid):
    return sum(event.pid == pid for event in trace.select("sys_enter"))


def test_every_data_source():
    session = Session(start(), BUFFER * 2 + ftrace(
        f"{SCHED} ext4_da_write_begin task/*") + source(
        "process_stats", "scan_all_processes_on_start: true "
        "proc_stats_poll_ms: 500", 1) + source(
        "sys_stats", "meminfo_period_ms: 200 "
        "meminfo_counters: MEMINFO_MEM_TOTAL stat_period_ms: 300 "
        "stat_counters: STAT_SOFTIRQ_COUNTS buddyinfo_period_ms: 300", 1) +
        source("system_info") + source("inode_file_map", buffer=1))
    sh("dd if=/dev/zero of=written count=1 status=none; sleep 1")
    trace = session.finish()

    equal((trace.notes, trace.unknown, trace.lost), ("", set(), 0))
    assert all(each.chunks_written for each in trace.stats.buffer_stats)
    dd = trace.process("dd", "if=/dev/zero", "of=written", "count=1",
                       "status=none")
    equal(len(trace.select("task_newtask", pid=dd.pid)), 1)
    assert trace.select("sched_switch", next_pid=dd.pid)

    file = os.stat("written")
    event, = trace.select("ext4_da_write_begin", ino=file.st_ino)
    equal(list(trace.inode(file.st_dev, file.st_ino, event.time).paths),
          [os.path.abspath("written")])

    polls = trace.payloads("sys_stats")
    memory = [each for poll in polls for each in poll.meminfo]
    assert len(memory) > 1
    equal({(each.key, each.value) for each in memory},
          {(counters.MEMINFO_MEM_TOTAL,
            int(read("/proc/meminfo").split()[1]))})
    assert any(poll.num_softirq and poll.buddy_info for poll in polls)
    assert not any(poll.cpu_stat or poll.vmstat or poll.num_irq
                   for poll in polls)
    assert any(each.pid == os.getpid() and each.vm_rss_kb
               for poll in trace.payloads("process_stats")
               for each in poll.processes)
    equal(len(trace.payloads("cpu_info")[0].cpus), os.cpu_count())
    trace.ask_importer(
        "producer", scheduled=SCHEDULED,
        named=f"(select name from process where pid = {dd.pid}) = 'dd'",
        cpus="(select min(length(processor)) from cpu) > 0")


def test_detours_and_fates():
    session = Session(start(), BUFFER + ftrace("@default") +
                      source("process_stats"))
    toil = subprocess.Popen(["toil", "calls", "100000"])
    wait_until(lambda: int(read(f"/proc/{toil.pid}/stat").split()[14]) > 30)
    toil.terminate()
    toil.wait()
    trace = session.finish()

    thread = histories(trace.path)[toil.pid]
    assert thread["detours_ns"]["call"]["read"]
    equal((thread["fate"]["signal"], thread["fate"]["sender"]["tid"]),
          (signal.SIGTERM, os.getpid()))
    trace.ask_importer("detours")


def test_an_application_shares_the_file_and_the_clock():
    producer, application, me = start(), Application(), os.getpid()
    write(f"{make_cgroup('application')}/cgroup.procs", me)
    defer(write, "/sys/fs/cgroup/cgroup.procs", me)
    session = Session(
        producer, BUFFER + ftrace(f"{SCHED} ringside/fsync") +
        source("process_stats") +
        'data_sources { config { name: "track_event" } }\n')

    begin = boottime()
    with open("synced", "w") as file:
        os.fsync(file)
    time.sleep(0.2)
    end = boottime()
    application.write_and_leave([
        TracePacket(sequence_flags=1, interned_data=dict(
            event_names=[dict(iid=1, str="nap")])),
        TracePacket(track_descriptor=dict(uuid=1, process=dict(pid=me))),
        TracePacket(track_descriptor=dict(uuid=2,
                                          thread=dict(pid=me, tid=me))),
        TracePacket(timestamp=begin,
                    track_event=dict(type=1, track_uuid=2, name_iid=1)),
        TracePacket(timestamp=end, track_event=dict(type=2, track_uuid=2))])
    trace = session.finish()

    assert any(begin + 200e6 <= event.time <= end
               for event in trace.select("sched_switch", next_pid=me))
    # To the importer, a second descriptor would mean a second process.
    equal([each.uuid for each in trace.payloads("track_descriptor")
           if me in (each.process.pid, each.thread.pid)], [1, 2])
    trace.ask_importer(
        "producer_application",
        one_process=f"(select count(*) from process where pid = {me}) = 1",
        synced="exists (select 1 from slice where name glob 'fsync *synced')",
        asleep_within="""exists (select 1 from thread_slices s, thread_state t
            join thread using (utid) where s.name = 'nap' and state = 'S'
            and thread.tid = s.tid and t.dur > 1e8
            and t.ts > s.ts and t.ts + t.dur < s.ts + s.dur)""")


def test_another_primary_clock():
    session = Session(
        start(), BUFFER + ftrace(f"{SCHED} ringside/fsync") +
        source("process_stats", "proc_stats_poll_ms: 500") +
        source("sys_stats", "meminfo_period_ms: 200") +
        "builtin_data_sources { "
        "primary_trace_clock: BUILTIN_CLOCK_REALTIME }\n")
    with open("synced", "w") as file:
        os.fsync(file)
    time.sleep(0.5)
    trace = session.finish()

    # A packet that names no clock is read by the primary one, decades away.
    defaults, clocks = {}, set()
    for packet in trace.packets:
        sequence = packet.trusted_packet_sequence_id
        if default := packet.trace_packet_defaults.timestamp_clock_id:
            defaults[sequence] = default
        clock = packet.timestamp_clock_id or defaults.get(sequence)
        clocks |= {(kind, clock) for kind in TIMED if packet.HasField(kind)}
    equal(clocks, {(kind, BOOTTIME) for kind in TIMED})
    trace.ask_importer("producer_clock", **{
        table: f"""(select min(ts) from {table}) between
            (select min(ts) from sched) - 60e9 and (select max(ts) from sched)
            """ for table in ("slice", "counter")})


def test_what_cannot_be_honoured_is_reported():
    producer = start()
    trace = Session(producer, BUFFER + ftrace(
        "sched/sched_switch no/such_event", "enable_function_graph: true "
        'atrace_categories: "gfx" buffer_size_kb: 2000000') + source(
        "process_stats", "scan_smaps_rollup: true")).finish()

    for word in ("enable_function_graph", "'gfx'", "scan_smaps_rollup",
                 "buffer_size_kb is lowered"):
        assert word in trace.notes and word in producer.log(), word
    equal(trace.unknown, {"no/such_event"})
    assert "no/such_event" in producer.log() and trace.select("sched_switch")
    trace.ask_importer("producer_notes", noticed="(select value from stats "
                       "where name = 'ftrace_setup_errors') >= 5")


def test_concurrent_sessions_and_buffer_policies():
    producer = start()
    small = "buffers { size_kb: 512 fill_policy: %s }\n"
    events = ftrace("ftrace/print", GETPPID)
    ring = Session(producer, small % "RING_BUFFER" + events +
                   source("process_stats"), "ring")
    discard = Session(producer, small % "DISCARD" + events, "discard")
    other = Session(producer, BUFFER + ftrace("sched/sched_switch"), "other")
    equal(len(recordings()), 3)

    # Only one CPU's events are sure to reach a buffer in their order.
    defer(os.sched_setaffinity, 0, os.sched_getaffinity(0))
    os.sched_setaffinity(0, {0})
    write("/sys/kernel/tracing/trace_marker", "first")
    pid = call_getppid(15000)
    write("/sys/kernel/tracing/trace_marker", "last")

    for session, kept in (ring, "last"), (discard, "first"):
        trace = session.finish()
        equal([event.fields["buf"].strip().split("|")[-1]
               for event in trace.select("print")], [kept])
        assert 0 < calls(trace, pid) < 15000
        assert not trace.select("sched_switch")
        equal(os.getpid() in trace.processes(), session is ring)
    trace = other.finish()
    assert trace.select("sched_switch", next_pid=pid) and not calls(trace, pid)


def test_write_into_file_with_flushes_and_clears():
    session = Session(
        start(), BUFFER + ftrace(f"{SCHED} sched/sched_blocked_reason") +
        source("process_stats") + "write_into_file: true "
        "file_write_period_ms: 300 write_flush_mode: WRITE_FLUSH_ENABLED "
        # Perfetto 56 writes no statistics at the end of such a file.
        "builtin_data_sources { snapshot_interval_ms: 300 } "
        "incremental_state_config { clear_period_ms: 500 }\n")
    sh("sh -c 'sync; : early-command'")
    file = pathlib.Path(session.file)
    wait_until(lambda: b"early-command" in file.read_bytes())
    seen = file.read_bytes().count(b"kthreadd")
    wait_until(lambda: file.read_bytes().count(b"kthreadd") > seen + 12)
    trace = session.finish()

    assert trace.stats.flushes_succeeded > 1
    assert any(each.phase == each.END_OF_TRACE
               for each in trace.payloads("ftrace_stats"))
    assert sum(each.pid == 1 for tree in trace.payloads("process_tree")
               for each in tree.processes) > 2
    trace.ask_importer("producer_long", scheduled=SCHEDULED)


def test_a_wrapped_ring_and_its_snapshot():
    session = Session(
        start(), "buffers { size_kb: 512 }\n" + ftrace(SCHED) +
        source("process_stats") + 'unique_session_name: "ring" '
        "incremental_state_config { clear_period_ms: 1000 }\n")
    sh("taskset -c 0 workload pingpong 30000")
    end = boottime()
    perfetto("--clone-by-name ring -o snapshot.pftrace")
    ring = session.finish()
    assert os.getpid() in ring.processes()

    for name, trace in ("ring", ring), ("snapshot", Trace("snapshot.pftrace")):
        switches = trace.select("sched_switch")
        assert 1000 < len(switches) < 60000 and switches[-1].time > end
        trace.ask_importer(f"producer_{name}", clean=False, scheduled="""(
            select count(*) from sched join thread using (utid)
            where name = 'pong') > 500""", no_error="""not exists (
            select 1 from stats where value > 0 and severity = 'error')""")


def test_it_joins_a_running_session():
    traced = start_traced()
    session = Session(None, BUFFER + ftrace("", GETPPID) +
                      source("process_stats") + source("system_info"))
    traced.wait_for("Configured tracing session")
    start_producer().wait_for(": started")
    equal(len(recordings()), 1)
    pid = call_getppid(10)
    trace = session.finish()
    equal(calls(trace, pid), 10)
    assert pid in trace.processes() and trace.payloads("cpu_info")


def test_triggers():
    producer = start()
    config = BUFFER + ftrace("", GETPPID) + """trigger_config {
        trigger_mode: %s trigger_timeout_ms: 600000
        triggers { name: "%s" stop_delay_ms: %d } }\n"""
    starts = Session(None, config % ("START_TRACING", "go", 600000), "starts")
    wait_until(recordings)
    stops = Session(producer, config % ("STOP_TRACING", "halt", 1), "stops")

    before = call_getppid(10)
    perfetto("--txt -c -", 'activate_triggers: "go"')
    producer.wait_for(": started", 2)
    after = call_getppid(10)
    perfetto("--txt -c -", 'activate_triggers: "halt"')

    stopped, started = stops.wait(), starts.finish()
    equal([calls(trace, pid) for trace in (stopped, started)
           for pid in (before, after)], [10, 10, 0, 10])


def test_it_outlives_traced():
    traced, producer = start_traced(), start_producer()
    descriptors = f"/proc/{producer.process.pid}/fd"

    def record_and_count():
        session = Session(producer, BUFFER + ftrace(SCHED))
        assert session.finish().select("sched_switch")
        wait_until(lambda: not recordings())
        return len(os.listdir(descriptors))

    count = record_and_count()
    Session(producer, BUFFER + ftrace(SCHED), "cut")
    traced.end(signal.SIGKILL)
    producer.wait_for("lost traced")
    # The kernel releases a recording's probes in the background.
    equal([each for each in recordings() if each["state"] != "stopping"], [])
    wait_until(lambda: not recordings())

    start_traced()
    producer.wait_for("connected to traced", 2)
    wait_until(lambda: record_and_count() == count)


def test_ending_early_leaves_a_whole_trace():
    producer = start()
    config = BUFFER + ftrace("", GETPPID)
    first = Session(producer, config, "first")
    recording, = recordings()
    second = Session(producer, config, "second")
    pid = call_getppid(100)

    equal(ringside(f"stop {recording['id']}").returncode, 0)
    equal(producer.end(), 0)
    for session, word in (first, "ringside stop"), (second, "was ended"):
        trace = session.finish()
        equal(calls(trace, pid), 100)
        assert word in trace.notes, trace.notes


def overflow(traced, producer):
    """With traced stopped, only the kernel loses events, and counts them."""
    session = Session(
        producer, BUFFER + ftrace("", f"{GETPPID} buffer_size_kb: 512") +
        'producers { producer_name: "perfetto.traced_probes" '
        "shm_size_kb: 16 page_size_kb: 4 }\n")
    whole = call_getppid(2000)
    with traced.frozen():
        cut = call_getppid(40000)
    trace = session.finish()

    events = len(trace.select("sys_enter") + trace.select("sys_exit"))
    equal(calls(trace, whole), 2000)
    equal(events + trace.lost, 2 * 42000)
    assert 0 < calls(trace, cut) < 40000
    equal(sum(loss.count for loss in trace.losses), trace.lost)
    assert f"{trace.lost} events were lost" in trace.notes


def test_a_full_shared_buffer():
    overflow(start_traced(), start_producer())


def test_without_shared_memory():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = "%s:%d" % spare.getsockname()
    traced, producer = start_traced(address), start_producer()
    assert "without shared memory" in producer.log()

    session = Session(producer, BUFFER + ftrace(SCHED) +
                      source("process_stats"), "sched")
    sh("taskset -c 0 workload pingpong 5000")
    trace = session.finish()
    assert len(trace.select("sched_switch")) > 5000 and not trace.lost
    assert max(packet.ByteSize() for packet in trace.packets) > 32768
    trace.ask_importer("producer_tcp", scheduled=SCHEDULED)
    overflow(traced, producer)


def test_it_yields_to_traced_probes():
    producer = start()
    config = BUFFER + ftrace("ftrace/print")
    early = Session(producer, config, "early")
    probes = Daemon(program("traced_probes"), "probes.log")
    defer(write, "/sys/kernel/tracing/tracing_on", 1)
    defer(probes.end)
    producer.wait_for("is left to it")

    late = Session(None, config, "late")
    producer.wait_for("is left to it", 2)
    probes.wait_for("Ftrace setup", 2)
    wait_until(lambda: read("/sys/kernel/tracing/tracing_on") == "1")
    equal(recordings(), [])
    write("/sys/kernel/tracing/trace_marker", "I|1|once")

    for session in late, early:
        trace = session.finish()
        equal(len(trace.select("print")), 1)
        assert f"traced_probes (pid {probes.process.pid})" in trace.notes


def test_of_two_only_one_records():
    first, second = start(), start_producer(log="second.log")
    session = Session(first, BUFFER + ftrace("", GETPPID))
    second.wait_for("another ringside producer")
    pid = call_getppid(10)
    equal(calls(session.finish(), pid), 10)


main()
