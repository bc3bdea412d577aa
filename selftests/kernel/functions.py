#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Probes on functions: of programs, of the kernel, and static ones."""

import os
import shutil

from asking import report
from harness import equal, main, make_cgroup, read, sh, spawn, write
from pftrace import Trace
from recorder import Recorder, record, ringside

QUIET = "-e sched_switch"


def endings(trace, name):
    """For each call in turn, whether it was seen to return."""
    return ["unfinished" not in each.notes
            for each in trace.slices() if each.name == name]


def test_the_slowest_calls_are_explained():
    trace = record("--function probed:serve --function kernel:do_nanosleep "
                   "--only-command -- probed serve 40 >sum")
    equal((read("sum"), endings(trace, "serve")), ("780", [True] * 40))
    answer = report("--slice serve")
    equal([answer["subject"]["requests"][key] for key in ("count", "slow")],
          [40, 2])
    equal(answer["findings"][0]["kind"], "sleep")
    trace.ask_importer(
        "functions",
        calls="(select count(*) from slice where name = 'serve') = 40",
        nested="""(select count(*) from slice inner_one join slice outer_one
            on outer_one.id = inner_one.parent_id where outer_one.name =
            'serve' and inner_one.name = 'do_nanosleep'
            and inner_one.dur >= 1e8) = 2""")

    # In the middle of the first sleep, both calls are open.
    nap = trace.slices("do_nanosleep")[0].start - answer["trace_start_ns"]
    sh(f"ringside cut --start {nap + 10**7}ns --end {nap + 10**9}ns "
       "-o cut 2>&-")
    Trace("cut").ask_importer("functions_cut", in_order="""
        (select name from slice where category = 'function'
         order by ts, depth limit 1) = 'serve'""")


def test_jumps_and_recursion_change_nothing():
    scenes = ("jump 6", "recurse 4", "pass-on 3")
    command = "; ".join(f"probed {scene}" for scene in scenes)
    trace = record(f"{QUIET} --function 'probed:*jump*' --function "
                   "probed:recurse --function probed:pass_on "
                   f"-- sh -c '{command}' >sums")
    equal(read("sums"), sh(command))
    equal(endings(trace, "jump_if_odd"), [True, False] * 3)
    equal(endings(trace, "try_jump"), [True] * 6)
    equal(endings(trace, "recurse"), [True] * 10)
    equal(endings(trace, "pass_on"), [True] * 3)
    trace.ask_importer("recursion", deep="""
        (select max(depth) from slice where name = 'recurse') = 3""")


def test_static_probes():
    trace = record(f"{QUIET} --function 'usdt:probed:shop:*' "
                   "-- probed sell 20 >/dev/null")
    for name in "sale__start", "sale__done", "bell":
        equal([each.end - each.start for each in trace.slices(name)], [0] * 20)
    sales = [each for each in trace.slices() if each.name == "sale"]
    equal([each.end - each.start >= 10**8 for each in sales],
          [False] * 19 + [True])
    trace.ask_importer("static", pairs="""
        (select count(*) from slice where name = 'sale') = 20""")


def test_filters_and_running_programs():
    chosen = spawn("sh -c 'read word; probed serve 3 >/dev/null'", stdin=-1)
    folder = make_cgroup("probed")
    write(f"{folder}/cgroup.procs", chosen.pid)
    recorders = [Recorder(f"{QUIET} --function probed:serve {option} -o {at}")
                 for at, option in enumerate(["--cgroup probed",
                                              f"-p {chosen.pid}"])]
    sh("probed serve 5")
    chosen.communicate()
    for at, recorder in enumerate(recorders):
        recorder.end()
        equal(endings(Trace(str(at)), "serve"), [True] * 3)


def test_missed_hits_are_counted():
    recorder = Recorder("-b 32K -e cpu_idle --function probed:recurse")
    with recorder.frozen():
        sh("probed recurse 50")
    trace = recorder.finish()
    assert trace.summary["lost"] > 500
    equal(len(trace.slices("recurse")) + sum(endings(trace, "recurse"))
          + trace.summary["lost"], 50 * 51)


def test_bad_input_stops_the_command():
    shutil.copy(shutil.which("probed"), "stripped")
    sh("strip stripped; head -c 200 stripped >damaged; echo hello >text")
    for option, words in (
            ("probed:nothing", "has no function 'nothing'"),
            ("./stripped:serve", "is stripped"),
            ("./damaged:serve", "./damaged"),
            ("./text:serve", "is not an ELF"),
            ("libc:memcpy", "only chooses one of several"),
            ("usdt:probed:whistle", "has no static probe 'whistle'"),
            ("kernel:vfs_raed", "Did you mean vfs_read?"),
            ("kernel:*", "past the limit of 256")):
        result = ringside(f"record {QUIET} --function '{option}' -- touch ran")
        assert words in result.stderr, result.stderr
        equal((result.returncode, os.path.exists("ran")), (125, False))


main()
