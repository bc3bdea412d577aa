#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Heap profiles of known leaks."""

import glob
import math
import signal

from asking import report
from harness import equal, load_module, main, slow, wait_until
from pftrace import Trace
from recorder import Recorder, record, ringside
from stacks import PATHS, Profiles

QUIET = "-e sched_switch"
MIB = 1 << 20


def assert_near(estimate, truth, interval):
    """Within five deviations of a Poisson count."""
    assert abs(estimate - truth) < 5 * math.sqrt(truth * interval), estimate


def leaked_in(function):
    return f"""(select sum(size) from heap_profile_allocation
        join {PATHS} p on p.id = callsite_id
        where path glob '* {function} *')"""


def test_a_programs_leaks():
    trace = record(f"{QUIET} --heap user --heap-interval 32K "
                   "-- subject leak 32")
    profiles = Profiles(trace)
    equal((trace.summary["lost"], trace.summary["warnings"]), (0, []))

    assert_near(profiles.leaked("main", "leak_small"), 32 * MIB, 32 << 10)
    assert_near(profiles.leaked("leak_in_thread"), 32 * MIB, 32 << 10)
    equal(profiles.leaked("main", "leak_large", "calloc"), 32 * MIB)
    equal(profiles.leaked("leak_mapping"), 32 * MIB)
    equal(profiles.leaked("leak_nothing"), 0)
    assert_near(sum(each.allocated
                    for each in profiles.changed("leak_nothing")),
                32 * MIB, 32 << 10)

    small, = profiles.changed("leak_small")
    equal((small.heap, small.stack.names()[-2:], small.count),
          ("libc.malloc", ["leak_small", "malloc"], small.allocated // 64))
    equal({each.heap for each in profiles.changed("leak_mapping")}, {"mmap"})
    trace.ask_importer(
        "heap_user",
        leaked=f"{leaked_in('leak_large')} = {32 * MIB}",
        freed=f"{leaked_in('leak_nothing')} = 0",
        of_its_process="""select min(name = 'subject')
            from heap_profile_allocation join process using (upid)""")


def test_forks_and_execs():
    trace = record(f"{QUIET} --heap user -- subject family 4")
    profiles = Profiles(trace)
    execed = trace.process("execed", "grow", "1").pid

    by_pid = {}
    for each in profiles.changed("family", "leak_large"):
        allocated, freed = by_pid.get(each.pid, (0, 0))
        by_pid[each.pid] = (allocated + each.allocated, freed + each.freed)
    equal(by_pid.pop(execed), (4 * MIB, 4 * MIB))
    equal(list(by_pid.values()), [(4 * MIB, 0)])
    equal([(each.pid, each.allocated) for each in profiles.changed("grow")],
          [(execed, MIB)])
    trace.ask_importer("heap_family",
                       leaked=f"{leaked_in('leak_large')} = {5 * MIB}")


@slow
def test_continuous_and_large_dumps():
    trace = record(f"{QUIET} --heap user --heap-every 200ms "
                   "-- subject grow 10")
    steps = Profiles(trace).changed("grow")
    assert len(steps) >= 4 and sum(each.count for each in steps) == 10
    assert len({each.time % 200_000_000 for each in steps[:-1]}) == 1
    trace.ask_importer(
        "heap_continuous", leaked=f"{leaked_in('grow')} = {10 * MIB}",
        in_steps="select count(distinct ts) >= 4 from heap_profile_allocation")

    trace = record(f"{QUIET} --heap user -- subject branch 10")
    continued = [each.continued for each in trace.payloads("profile_packet")]
    equal(continued, [True] * (len(continued) - 1) + [False])
    assert len(continued) > 3
    equal(len(Profiles(trace).changed("branch")), 1024)
    trace.ask_importer("heap_large",
                       leaked=f"{leaked_in('branch')} = {1024 * MIB}")


def test_each_piece_has_the_whole_heap():
    def holding():
        pieces = map(Trace, sorted(glob.glob("*.pftrace")))
        return [piece for piece in pieces
                if Profiles(piece).leaked("grow") // MIB == 5]

    recorder = Recorder(f"{QUIET} --heap user --profile --split 500ms "
                        "-- subject grow 5 nap 600000")
    wait_until(lambda: len(holding()) >= 2)
    recorder.end(128 + signal.SIGINT)
    holding()[1].ask_importer(
        "heap_piece", leaked=f"{leaked_in('grow')} = {5 * MIB}")


def test_a_static_program_is_told_why():
    result = ringside("record --heap user -- subject-static leak 1")
    equal(result.returncode, 0)
    assert "subject-static is statically linked" in result.stderr
    assert "no program reported on its heap" in result.stderr


def test_the_library_harms_no_program():
    trace = record(f"{QUIET} --heap user -- subject grow 1 sandbox 0 grow 1")
    equal((Profiles(trace).leaked("grow"), trace.summary["lost"]), (MIB, 1))
    record(f"{QUIET} --heap user -- env -u RINGSIDE_HEAP subject export 100")


def test_a_program_that_starts_confined_lives():
    record(f"{QUIET} --heap user -- subject confined 0")


def test_a_peak_and_a_realloc_that_fails():
    record(f"{QUIET} --heap user -- subject swell 15 overreach 2")
    for which, held in (("heap", dict(overreach=2 * MIB)),
                        ("peak", dict(swell=15 * MIB))):
        equal({each["function"]: each["total"]
               for each in report(f"--functions={which}")["functions"]
               if each["function"] in ("swell", "overreach")}, held)


@slow
def test_another_recording_hears_nothing():
    recorder = Recorder(f"{QUIET} -o other.pftrace --heap user -- sleep 1000")
    assert Profiles(record(f"{QUIET} --heap user -- subject grow 1")).changes
    recorder.end(130)
    assert not Profiles(Trace("other.pftrace")).changed("grow")


def test_a_modules_leaks():
    recorder = Recorder(f"{QUIET} --heap kernel --heap-interval 32K")
    load_module("ringside_leak")
    trace = recorder.finish()
    profiles = Profiles(trace)
    equal(trace.summary["lost"], 0)

    for place in "leak_small", "leak_large":
        assert_near(profiles.leaked("do_init_module", place), 16 * MIB,
                    32 << 10)
    assert profiles.changed("leak_nothing")
    equal(profiles.leaked("leak_nothing"), 0)
    equal({frame.path for frame in profiles.frames()
           if frame.name == "leak_small"}, {"/ringside_leak"})
    assert max(frame.offset for frame in profiles.frames()) < MIB
    trace.ask_importer(
        "heap_kernel",
        leaked=f"{leaked_in('leak_small')} = {profiles.leaked('leak_small')}")


main()
