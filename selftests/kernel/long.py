#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Long recordings: compressed, cut short, split, and killed."""

import glob
import os
import subprocess
import time

from harness import defer, equal, main, mount, sh, spawn, wait_until, write
from pftrace import Trace
from recorder import Recorder, record, ringside

NAMED = ("not exists (select 1 from sched join thread using (utid) "
         "where name is null or upid is null)")


def numbered_calls(trace):
    return [event.fields["args"][0] for event in trace.select("sys_enter")
            if event.fields["args"][1:3] == [2, 3]]


def test_compression():
    arguments = "-e @syscalls -- workload syscalls 3000"
    plain = record(arguments).summary["bytes"]
    trace = record("-z " + arguments)

    equal(numbered_calls(trace), list(range(3000)))
    equal(trace.summary["bytes"], os.path.getsize(trace.path))
    assert trace.summary["bytes"] < plain / 2
    trace.ask_importer("compressed", all_calls="""
        (select count(*) from ftrace_event where name = 'sys_enter') > 3000""")


def test_max_size_stops_there():
    spawn("workload syscalls 1000000000")
    for options in "", "-z":
        trace = record(f"-e sys_enter --max-size 200K {options}")
        assert 140 << 10 < os.path.getsize(trace.path) <= 200 << 10
        equal(trace.summary["warnings"], ["stopped at --max-size"])
        equal(len(trace.payloads("ftrace_stats")), 2)


def test_pieces_stand_alone_and_meet_exactly():
    # So that no CPU is idle for a whole piece.
    cpus = os.sched_getaffinity(0)
    for cpu in cpus:
        spawn(f"taskset -c {cpu} subject" + " nap 50" * 2000)
    with open("kept", "wb", 0) as kept:
        recorder = Recorder("-e @default,ext4_da_write_begin --split 500ms "
                            "--syscalls getppid")
        for _ in range(4):
            sh("workload syscalls 300; workload pingpong 20")
            kept.write(b"x")
            os.fsync(kept)
            time.sleep(0.3)
    summary = recorder.end()

    equal(summary["files"], sorted(glob.glob("ringside.*")))
    equal(summary["files"][0], "ringside.0001.pftrace")
    equal(summary["bytes"], sum(map(os.path.getsize, summary["files"])))
    pieces = [Trace(name) for name in summary["files"]]
    assert len(pieces) >= 3

    equal(sorted(call for piece in pieces for call in numbered_calls(piece)),
          sorted(list(range(300)) * 4))
    for piece in pieces:
        piece.assert_stands_alone()
        for event in piece.select("ext4_da_write_begin"):
            if event.pid == os.getpid():
                equal(piece.inode(event.fields["dev"], event.fields["ino"],
                                  event.time).paths, [os.path.abspath("kept")])
    equal({event.cpu for event in pieces[-2].select("sched_switch")}, cpus)
    pieces[-2].ask_importer(
        "piece", named=NAMED,
        every_cpu=f"(select count(distinct cpu) from sched) = {len(cpus)}",
        counters="exists (select 1 from track where name = 'MemTotal')",
        short="trace_dur() < 5e9")


def test_a_late_split_leaves_no_sliver():
    recorder = Recorder("-e sched_switch --split 2s")
    with recorder.frozen():
        time.sleep(4.1)
    wait_until(lambda: os.path.exists("ringside.0002.pftrace"))
    recorder.end()

    first, second = (os.path.getmtime(f"ringside.000{number}.pftrace")
                     for number in (1, 2))
    assert second - first > 0.5, second - first


def test_keep_counts_earlier_runs_and_spares_other_files():
    # In memory, as a piece goes on for as long as the one before is syncing.
    mount("-t tmpfs memory", "memory")
    os.chdir("memory")
    defer(os.chdir, "..")
    sh("ringside record -o t.pftrace -e cpu_idle --split 1min -t 1ms 2>&-")
    for name in "t.0007.pftrace", "t.7.pftrace", "t.0007.pftrace.old":
        write(name, "")
    spawn("workload syscalls 1000000000")
    recorder = Recorder("-o t.pftrace -e sys_enter -b 64K --split 100K "
                        "--keep 2")
    wait_until(lambda: glob.glob("t.00[1-9]?.pftrace"))
    files = recorder.end()["files"]

    equal(sorted(glob.glob("t.*")),
          ["t.0007.pftrace", "t.0007.pftrace.old", *files, "t.7.pftrace"])
    equal(len(files), 2)
    size = os.path.getsize(files[0])
    assert 50 << 10 < size < 300 << 10, size


def test_a_large_list_of_tasks_makes_no_stream_of_pieces():
    for _ in range(25):
        spawn(f"env -i sh -c 'read line' {'x' * 4000}", stdin=subprocess.PIPE)
    recorder = Recorder("-e sys_enter --syscalls reboot --split 64K")
    time.sleep(2.5)
    assert len(recorder.end()["files"]) <= 2


def test_after_sigkill_what_was_flushed_opens():
    for options in "", "-z":
        recorder = Recorder(f"-e sched_switch {options}")
        sh("ringside mark before; sleep 1.5")
        recorder.process.kill()
        recorder.process.wait()

        partial, = glob.glob("ringside.pftrace*")
        assert partial.endswith(".partial")
        trace = Trace(partial)
        assert trace.slices("before")
        trace.ask_importer("killed" + options, named=NAMED,
                           switches="exists (select 1 from sched)")
        os.unlink(partial)


def test_options_that_do_not_go_together():
    for options, words in (
            ("--split 10m", "10M or 10min"), ("--split 10", "size or a time"),
            ("--split 1K", "at least 64K"), ("--keep 2", "needs --split"),
            ("--split 1s --keep 0", "from 1"), ("--split 1s -o -", "a file"),
            ("--flight 1s --max-size 1M", "no --split or --max-size"),
            ("--after 1s", "need --flight"),
            ("--flight 1s --trigger slow", "is none of"),
            ("--flight 1s --trigger blocked:100", "needs a unit"),
            ("--flight 1s --trigger event:nonsense", "unknown event")):
        result = ringside(f"record {options}")
        equal((result.returncode, result.stderr.count("\n")), (2, 1))
        assert words in result.stderr, result.stderr
    equal(os.listdir(), [])


main()
