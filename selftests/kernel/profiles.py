#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The CPU and off-CPU profiles of a program whose answers are known."""

import math
import re

from asking import every_row
from harness import (counted, defer, equal, load_module, main, need_cpus, sh,
                     slow, spawn, wait_until, wchan, write)
from perfetto import Session, source, start_producer, start_traced
from pftrace import Trace
from recorder import Recorder, record
from stacks import PATHS, Profiles

QUIET = "-e sched_switch"
SHORT = "shop::Till::spin_short(long)"
TO_MAIN = "_start", "__libc_start_main", "main"


def assert_split(profiles):
    """Sampling at a fixed rate does no worse than by chance."""
    long = len(profiles.sampled(*TO_MAIN, "split", "spin_long"))
    total = long + len(profiles.sampled(*TO_MAIN, "split", SHORT))
    assert total > 100, total
    assert abs(long / total - 0.75) < 4 * math.sqrt(0.75 * 0.25 / total), (
        long, total)


def test_a_split_of_cpu_time():
    trace = record(f"{QUIET} --profile=250 -- subject split 2000")
    profiles = Profiles(trace)
    assert_split(profiles)
    equal((trace.summary["stacks"], trace.summary["lost"]),
          (len(profiles.samples), 0))

    pid = trace.process("subject", "split", "2000").pid
    own = [each for each in profiles.samples if each.fields.pid == pid]
    # Only code that runs before or after main(), such as a library's _init,
    # lacks unwind tables.
    failed = [each for each in own if each.fields.HasField("unwind_error")]
    first, *_, last = profiles.sampled("split")
    equal([each for each in failed if first.time < each.time < last.time], [])
    assert len(failed) < len(own) / 20, failed
    # An idle CPU is sampled only while it serves an interrupt.
    for each in profiles.sampled("do_idle"):
        assert re.search("irq|sysvec|interrupt", str(each.stack.names())), each
    for each in own:
        equal(each.fields.cpu_mode == each.fields.MODE_KERNEL,
              not each.stack[-1].build_id)
    assert max(frame.offset for frame in profiles.frames()) < 1 << 32

    trace.ask_importer(
        "profile",
        three_to_one=f"""select 1.0 * sum(path glob '* main split spin_long *')
            / sum(path glob '* main split *') between 0.67 and 0.83
            from perf_sample join {PATHS} p on p.id = callsite_id""",
        of_its_thread=f"""select count(*) = {len(own)} from perf_sample
            join thread using (utid) where name = 'subject'""")


@counted
def test_samples_add_up_to_the_time_on_the_cpu():
    trace = record(f"{QUIET} --profile=1000 -- subject split 400")
    assert 395 <= len(Profiles(trace).sampled("split")) <= 410

    own = f"--pid {trace.process('subject', 'split', '400').pid}"
    running = sum(row.dur for row in every_row("process_data", own))
    sampled = sum(row.event_count for row in every_row("hiperf_data", own))
    assert 0.97 < sampled / running < 1.03, (sampled, running)


@slow
def test_a_running_program_is_profiled_alone():
    chosen, other = spawn("subject split 60000"), spawn("subject split 60000")
    profiles = Profiles(record(f"{QUIET} --profile 1k -t 1s -p {chosen.pid}"))
    other.kill()
    equal({each.fields.pid for each in profiles.samples}, {chosen.pid})
    assert len(profiles.sampled(*TO_MAIN)) > 0.95 * len(profiles.samples)


def test_a_cpu_that_comes_back_is_sampled():
    need_cpus(2)
    online = "/sys/devices/system/cpu/cpu1/online"
    recorder = Recorder(f"{QUIET} --profile")
    write(online, 0)
    defer(write, online, 1)
    write(online, 1)
    sh("taskset -c 1 subject split 1000")
    equal({each.fields.cpu
           for each in Profiles(recorder.finish()).sampled("split")}, {1})


@slow
def test_stacks_cannot_evict_the_schedule():
    recorder = Recorder(f"{QUIET} -b 512K --profile=1000")
    with recorder.frozen():
        sh("taskset -c 0 subject split 2000")
    trace = recorder.finish()
    assert trace.summary["lost"] and not trace.losses
    equal(Profiles(trace).lost, trace.summary["lost"])
    trace.ask_importer(
        "profile_loss", clean=False,
        counted=f"""select sum(value) = {trace.summary['lost']} from stats
            where severity in ('error', 'data_loss')""")


@counted
def test_known_waits():
    trace = record(f"{QUIET} --off-cpu=10ms -- subject waits 300")
    profiles = Profiles(trace)
    pid = trace.process("subject", "waits", "300").pid
    assert min(each.weight for each in profiles.waited("main")) >= 10e6

    nap, handler = profiles.waited(*TO_MAIN, "waits", "nap", "do_nanosleep")
    assert 300e6 <= nap.weight < 310e6, nap.weight
    equal((nap.name, nap.site, nap.notes),
          ("hrtimer_nanosleep", "nap",
           dict(tid=pid, waker_tid=0, waker="<interrupt>")))
    assert handler.stack.has("waits", "on_signal", "nap")

    reader = max(profiles.waited("await_byte"), key=lambda each: each.weight)
    assert 290e6 < reader.weight < 310e6 and "pipe_read" in reader.name
    equal((reader.notes["waker_tid"], reader.notes["waker"]), (pid, "subject"))
    assert not reader.stack.has("[unwind failed]")

    trace.ask_importer(
        "off_cpu",
        on_its_thread=f"""select count(*) = 1 from thread_slices
            where tid = {pid} and dur = {int(nap.weight)}
            and extract_arg(arg_set_id, 'source.function_name') = 'nap'""",
        weighted_stack=f"""select count(*) = 1
            from __intrinsic_track_event_callstacks
            join {PATHS} p on p.id = callsite_id
            where path glob '* main waits nap *' and weight = {nap.weight}""")


@counted
def test_a_wait_from_before_the_start():
    sleeper = spawn("subject nap 1000000")
    wait_until(lambda: "nanosleep" in wchan(sleeper.pid))
    recorder = Recorder(f"{QUIET} --off-cpu")
    sh("sleep 0.2")
    sleeper.kill()
    sleeper.wait()
    wait, = Profiles(recorder.finish()).waited("main", "nap")
    assert wait.weight > 200e6


def test_a_cut_stack_is_marked_and_counted():
    command = "--only-command --off-cpu=15ms -- subject descend 100"
    trace = record(f"{QUIET} {command}")
    wait, = Profiles(trace).waited("descend", "nap")
    equal(wait.stack[0].name, "[stack cut]")
    equal(trace.summary["stacks_cut"],
          len(Profiles(trace).waited("[stack cut]")))

    trace = record(f"{QUIET} --stack-size 128K {command}")
    assert Profiles(trace).waited(*TO_MAIN, *["descend"] * 101, "nap")
    equal(trace.summary["stacks_cut"], 0)


def test_a_snapshot_has_every_profile():
    # A ring holds the stacks that come while a program's symbols are read.
    recorder = Recorder(f"{QUIET} -b 16M --flight 3s --profile --off-cpu "
                        "--heap kernel --heap-every 1s --heap-interval 16K")
    load_module("ringside_leak")
    sh("subject descend 1; sleep 7; subject split 400 nap 50")
    first = Trace(sh("ringside snapshot"))
    again = Profiles(Trace(sh("ringside snapshot")))
    summary = recorder.end()

    profiles = Profiles(first)
    covered, = first.slices("every CPU")
    assert profiles.sampled(*TO_MAIN, "spin_long")
    assert profiles.waited(*TO_MAIN, "nap") and not profiles.waited("descend")
    for times in ([each.time for each in profiles.samples],
                  [each.time for each in profiles.changes],
                  [each.start for each in profiles.waits]):
        assert min(times) >= covered.start, (min(times), covered)
    for each in profiles, again:
        equal(each.leaked("leak_large"), 16 << 20)
    assert summary["stacks"] > len(profiles.samples)
    first.ask_importer(
        "profile_flight",
        sampled="select count(callsite_id) > 10 from perf_sample",
        leaked=f"""select sum(size) = {16 << 20} from heap_profile_allocation
            join {PATHS} p on p.id = callsite_id
            where path glob '* leak_large *'""")


def test_the_producer_offers_linux_perf():
    start_traced()
    producer = start_producer()
    session = Session(
        producer, "buffers { size_kb: 8192 }\n"
        "incremental_state_config { clear_period_ms: 500 }\n" +
        source("process_stats") +
        source("perf", """timebase { frequency: 250 } max_daemon_memory_kb: 1
            ring_buffer_pages: 4096
            callstack_sampling { kernel_frames: true
                                 scope { target_cmdline: "subj*" } }""") +
        source("perf", """timebase { period: 1
            tracepoint { name: "syscalls:sys_enter_clock_nanosleep" } }
            callstack_sampling { scope { exclude_cmdline: "python*" } }"""))
    producer.wait_for(": started", 3)
    sh("subject split 1000 nap 1; sleep 0.01")
    trace = session.finish()

    profiles = Profiles(trace)
    assert_split(profiles)
    assert "max_daemon_memory_kb is not supported" in trace.notes
    assert "/kernel" in {frame.path for frame in profiles.frames()}
    assert any(each.stack[-1].name == "clock_nanosleep"
               for each in profiles.sampled(*TO_MAIN, "nap"))
    trace.ask_importer(
        "linux_perf",
        two="select count(distinct perf_session_id) = 2 from perf_sample",
        in_scope="""select min(name = 'subject') from perf_sample
            join thread using (utid) where perf_session_id = (
                select perf_session_id from perf_sample
                group by 1 order by count(*) desc)""",
        named="""select count(distinct name) = 2 from perf_counter_track
            where name in ('cpu-clock',
                           'syscalls:sys_enter_clock_nanosleep')""")


@slow
def test_linux_perf_keeps_to_its_target_and_its_counter():
    start_traced()
    producer = start_producer()
    wanted, _ = (spawn("subject split 600000") for _ in range(2))
    session = Session(
        producer, "buffers { size_kb: 8192 }\n" +
        source("perf", f"""timebase {{ frequency: 100 }} target_pid:
            {wanted.pid} callstack_sampling {{ kernel_frames: true }}""") +
        source("perf", "timebase { period: 9 raw_event { type: 4 } }"))
    sh("sleep 2")
    trace = session.finish()

    equal({each.fields.pid for each in Profiles(trace).samples}, {wanted.pid})
    assert "raw_event is not supported" in producer.log() + trace.notes


main()
