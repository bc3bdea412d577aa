#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The summaries of calls and of functions, and the habits of other tools."""

import gzip
import re
import subprocess

from asking import ask, report
from harness import equal, main
from traces import (CLEARED, LINUX, MS, START, interned, kernel, process,
                    sample, save, span, stacks, subject, switch, track)

US = 1000
TRACKS = [LINUX, process(10, "app"), subject(10),
          track(1, thread=dict(pid=10, tid=10)),
          track(2, "system calls", parent_uuid=1)]


def call(start, length, name, result, error=None, **args):
    return span(start, start + length, 2, name, "syscall", **args, tid=10,
                result=result, latency_ns=length,
                **(dict(error=error) if error else {}))


def run(words):
    return subprocess.run(f"ringside {words}", shell=True, text=True,
                          capture_output=True)


def test_percentiles_and_errors():
    save(*TRACKS,
         *(call(at * MS, at * US, "read", 5, fd=3, fd_file="/log")
           for at in range(1, 101)),
         *(call((200 + at) * MS, US, "openat", -2, "ENOENT", path=path)
           for at, path in enumerate(["/a", "/b\033", "/a"])),
         call(300 * MS, US, "read", -11, "EAGAIN", fd=4, fd_file="pipe:[7]"))
    answer = report("--syscalls --end 150ms")
    equal(answer["syscalls"], [dict(
        name="read", count=100, errors=0, unfinished=0, total_ns=5050 * US,
        mean_ns=50500, median_ns=50 * US, p90_ns=90 * US, p99_ns=99 * US,
        worst_ns=100 * US)])
    equal([(each["name"], each["error"], each["path"], each["count"])
           for each in report("--syscalls")["errors"]],
          [("openat", "ENOENT", "/a", 2), ("openat", "ENOENT", "/b\033", 1),
           ("read", "EAGAIN", "pipe:[7]", 1)])
    assert b"\033" not in ask("report --syscalls")
    assert b'openat("/b\\033") = -1 ENOENT <1.00 us>\n' in ask("dump -e %file")
    for pattern, count in ("sys_*", 104), ("syscalls:sys_enter_openat", 3):
        equal(len(ask(f"dump -e '{pattern}'").splitlines()), count)


def test_raw_calls_go_by_name_too():
    save(LINUX, kernel(0, 10, sys_enter=dict(id=257)),
         kernel(MS, 10, sys_exit=dict(id=257, ret=-2)))
    equal(len(ask("dump -e openat").splitlines()), 2)
    equal([(each["name"], each["error"])
           for each in report("--syscalls")["errors"]], [("openat", "ENOENT")])
    assert "--syscalls connect" in run("dump -e connect").stderr
    assert "no event matches 'opnat'" in run("dump -e opnat").stderr


def kinds_with(count, length, result, error=None, state=0):
    """A command runs for a second, and with a state sleeps in each call."""
    starts = [MS + at * 400 * US for at in range(count)]
    save(*TRACKS, switch(0, 0, 0, 10),
         *(part for start in starts for part in
           [call(start, length, "write", result, error, fd_file="/out"),
            switch(start + US, 10, state, 0),
            switch(start + length, 0, 0, 10)][:3 if state else 1]),
         switch(1000 * MS, 10, 16, 0))
    return [(each["kind"], each["alarm"]) for each in report()["findings"]]


def test_a_storm_needs_a_real_share():
    equal(kinds_with(2000, 200 * US, 1)[0], ("storm", True))
    assert b"2000 calls of write that moved 1 byte each, on /out" in ask(
        "report")
    equal(kinds_with(2000, 200 * US, -11, "EAGAIN")[0], ("storm", True))
    for calm in ((2000, 200 * US, 4096), (2000, 10 * US, 1),
                 (900, 300 * US, 1), (2000, 300 * US, -110, "ETIMEDOUT", 1)):
        assert "storm" not in dict(kinds_with(*calm)), calm


def profile(*paths, timebase, samples):
    """Each frame is at the line of its number. Samples are (stack, count)."""
    tables = stacks(*paths) | dict(source_paths=interned(["app.c"]))
    for frame in tables["frames"]:
        frame.update(source_path_iid=1, line_number=frame["iid"])
    packets = [sample(at * MS, 10, stack, cpu=stack)
               for at, (stack, _) in enumerate(samples)]
    for packet, (_, count) in zip(packets, samples):
        packet["perf_sample"]["timebase_count"] = count
    save(process(10, "app"), CLEARED | dict(
        timestamp=START, interned_data=tables, trace_packet_defaults=dict(
            perf_sample_defaults=dict(timebase=timebase))), *packets)


def test_self_and_total_cost():
    profile("main;walk;walk;leaf", "main;walk",
            timebase=dict(counter="SW_CPU_CLOCK", frequency=1000),
            samples=[(1, 0)] * 3 + [(2, 0)])
    answer = report("--functions")
    equal((answer["unit"], answer["total"], answer["count"]),
          ("nanoseconds", 4 * MS, 4))
    equal([(each["function"], each["self"] / MS, each["total"] / MS,
            each["lines"][0]["line"]) for each in answer["functions"]],
          [("leaf", 3, 3, 1), ("walk", 1, 4, 3), ("main", 0, 4, 2)])
    assert re.search(rb"leaf +75.0% +3.00 ms +75.0% +3.00 ms +app.c:1",
                     ask("report --functions"))

    ask("report --pprof >profile.gz")
    with gzip.open("profile.gz") as file:
        text = subprocess.run(["protoc", "--decode_raw"], input=file.read(),
                              capture_output=True, check=True).stdout.decode()
    equal(re.findall(r"^  2: (\d+)\n  2: (\d+)", text, re.M),
          [("3", "3000000"), ("1", "1000000")])
    strings = re.findall(r'^6: "(.*)"', text, re.M)
    equal([(strings[int(name)], strings[int(source)]) for name, source in
           re.findall(r"^5 {\n.*\n  2: (\d+)\n  4: (\d+)", text, re.M)],
          [("leaf", "app.c"), ("walk", "app.c"), ("main", "app.c")])


def test_samples_of_cycles_have_their_weight():
    """The first count of a CPU also has what came before the file."""
    profile("wakeup", "crunch",
            timebase=dict(counter="HW_CPU_CYCLES", frequency=99),
            samples=[(stack, 10**12 + step * size) for step in range(3)
                     for stack, size in ((1, 3000), (2, 300000))])
    equal(ask("report --folded"), b"app;crunch 300\napp;wakeup 3\n")
    answer = report("--functions")
    equal((answer["unit"], answer["total"]), ("cpu-cycles", 909000))


def test_habits_get_their_spelling():
    for words, advice in (
            ("record -c", "report --syscalls"), ("record -tt", "dump"),
            ("record --call-graph=dwarf", "--profile"),
            ("record -p function_graph", "--function kernel:"),
            ("record -F ls", "--only-command"),
            ("record --syscalls opnat", "did you mean openat?"),
            ("record -e trace=%fiel", "there are %file"),
            ("record --function main", "PATH:NAME"),
            ("trace ls", "--syscalls all"), ("script", "ringside dump"),
            ("report -i perf.data", "name the file"),
            ("report --stdio", "--functions"),
            ("report --syscalls --folded", "choose either")):
        result = run(words)
        assert result.returncode == 2 and advice in result.stderr, result
    equal(run("record -a -g -F 99 -f -e trace=file --help").returncode, 0)


main(needs_module=False)
