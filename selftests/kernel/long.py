#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Long recordings: compressed, split, and killed."""

import glob
import os
import time

from asking import ask, report
from harness import equal, main, sh, spawn
from pftrace import Trace
from recorder import Recorder, record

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


def test_pieces_stand_alone_and_meet_exactly():
    # So that no CPU is idle for a whole piece.
    cpus = os.sched_getaffinity(0)
    for cpu in cpus:
        spawn(f"taskset -c {cpu} subject" + " nap 50" * 2000)
    with open("kept", "wb", 0) as kept:
        recorder = Recorder("-e @default,@syscalls,ext4_da_write_begin "
                            "--split 500ms --syscalls getppid")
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

    joined = report("--strict", " ".join(reversed(summary["files"])))
    equal((joined["events"], joined["total"]["unknown_ns"]),
          (summary["events"], 0))
    ask("cut ringside.*.pftrace --start 300ms -o joined")
    equal(report("--strict", "joined")["total"],
          report("--start 300ms", "ringside.*.pftrace")["total"])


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


main()
