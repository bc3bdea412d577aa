#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Profiles and probes of real programs beyond C."""

import glob
import os
import re

from asking import report
from harness import (BUILD, TESTS, defer, equal, main, read, sh, spawn,
                     wait_until, write)
from recorder import Recorder, record, ringside
from stacks import Profiles

ACTORS = f"{TESTS}/../languages/actors"
BIN = f"{BUILD}/selftests/languages"
POSTGRES = "/usr/lib/postgresql/15/bin"
ALONE = "-e sched_switch --only-command -b 16M"
MIB = 1 << 20


def profile(command):
    """By stack, its share of the samples."""
    trace = record(f"{ALONE} --profile -- {command} >/dev/null")
    stacks = report("--folded")["stacks"]
    total = sum(each["weight"] for each in stacks)
    return trace, [(";".join(each["stack"]), each["weight"] / total)
                   for each in stacks]


def share(stacks, pattern):
    return sum(part for stack, part in stacks if re.search(pattern, stack))


def assert_mostly(stacks, pattern, least):
    assert share(stacks, pattern) >= least, stacks[:6]


def assert_hottest(function, source):
    hottest = report("--functions")["functions"][0]
    assert function in hottest["function"], hottest
    text = read(f"{ACTORS}/{source}").splitlines()
    assert text[hottest["lines"][0]["line"] - 1].endswith("// hot"), hottest


def assert_asks_for(flag, command):
    profile(command)
    assert flag in sh("ringside report")
    assert flag in sh("ringside report --functions")


def test_cxx():
    assert_mostly(profile(f"{BIN}/till spin")[1], "main;.*stir", 0.6)
    assert_hottest("stir", "till.cc")

    assert max(map(len, sh(f"nm -j {BIN}/till").split())) > 1024
    assert_mostly(profile(f"{BIN}/till long-name")[1],
                  "main;void shop::sprawl<0, 1, 2, ", 0.6)


def test_cxx_exceptions_pass_through_probes():
    trace = record(f"{ALONE} --function '{BIN}/till:shop::Till::*' "
                   f"-- {BIN}/till throw >sum")
    equal(read("sum"), sh(f"{BIN}/till throw"))
    equal([["unfinished" in each.notes
            for each in trace.slices(f"shop::Till::{name}(int)")]
           for name in ("charge", "serve")], [[False, True] * 3, [False] * 6])


def test_rust():
    assert_mostly(profile(f"{BIN}/crunch-rust")[1],
                  "crunch::main;crunch::serve;crunch::stir", 0.6)
    assert_hottest("crunch::stir", "crunch.rs")
    trace = record(f"{ALONE} --function {BIN}/crunch-rust:crunch::serve "
                   f"-- {BIN}/crunch-rust >/dev/null")
    call, = trace.slices("crunch::serve")
    assert call.end - call.start >= 1e9


def test_go():
    for program in "crunch-go", "crunch-go-stripped":
        _, stacks = profile(f"{BIN}/{program}")
        assert_mostly(stacks, "main.main;main.serve;main.crunch", 0.6)
        equal(share(stacks, r"main\.main;main\.crunch"), 0)
        equal(share(stacks, r"failed.*main\.crunch"), 0)

    result = ringside(f"record --function {BIN}/crunch-go:main.serve -- true")
    assert result.returncode == 125 and "Go program" in result.stderr


def test_go_tool_pprof_has_our_totals():
    record(f"{ALONE} --profile --off-cpu --heap user "
           "-- subject-lines split 400 grow 3")
    pprof, = glob.glob("/usr/lib/go/pkg/tool/*/pprof")
    for which, unit in ("cpu", "ns"), ("off-cpu", "ns"), ("heap", "B"):
        sh(f"ringside report --pprof={which} >profile")
        text = sh(f"{pprof} -top -nodefraction=0 -nodecount=9999 "
                  f"-unit={unit} profile")
        ours = report(f"--functions={which}")
        equal(int(re.search(r"of (\d+)\w+ total", text)[1]), ours["total"])

        theirs = {name: (int(own), int(total)) for own, total, name in
                  re.findall(r"^ *(\d+)\w* +\S+ +\S+ +(\d+)\w* +\S+  (.*)$",
                             text, re.M)}
        for each in ours["functions"]:
            if each["function"] in ("main", "count", "nap", "leak_large"):
                equal(theirs.pop(each["function"]),
                      (each["self"], each["total"]))
        assert "main" not in theirs


def test_python():
    python = f"{os.environ['NEW_PYTHON']}/bin/python3"
    assert_asks_for("-X perf", f"{python} {ACTORS}/crunch.py")
    _, stacks = profile(f"{python} -X perf {ACTORS}/crunch.py")
    assert_mostly(stacks, "Py_BytesMain;.*py::serve.*;py::crunch", 0.3)
    equal(share(stacks, r"failed.*py::crunch"), 0)
    assert "-X perf" not in sh("ringside report")


def test_pythons_heap_at_its_peak():
    record(f"{ALONE} --heap user -- /usr/bin/python3 -c "
           "'kept = [bytes(1 << 20) for _ in range(15)]'")
    assert 15 * MIB <= report("--functions=peak")["total"] < 20 * MIB
    assert "at their peak" in sh("ringside report --folded=heap 2>&1")


def test_java():
    java = f"java -Xshare:auto -XX:+UseSerialGC -cp {BIN}"
    assert_asks_for("DumpPerfMapAtExit", f"{java} Crunch")
    trace, stacks = profile(f"{java} -XX:+UnlockDiagnosticVMOptions "
                            "-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer "
                            "Crunch")
    assert share(stacks, r"Crunch\.") > 10 * share(stacks, r"\[anon\][^;]*$")
    trace.ask_importer("java", named="""exists (
        select 1 from stack_profile_symbol where name glob '*Crunch.*')""")

    sh("ringside cut --start 1s -o cut 2>&-")
    assert "Crunch." in sh("ringside report cut --folded")


def test_node():
    assert_asks_for("--perf-basic-prof", f"node {ACTORS}/crunch.js")
    _, stacks = profile("node --perf-basic-prof --interpreted-frames-native-"
                        f"stack {ACTORS}/crunch.js")
    assert_mostly(stacks, r"node::Start.*;[^;]*crunch[^;]*crunch\.js", 0.2)


def test_jemalloc():
    library, = glob.glob("/usr/lib/*/libjemalloc.so.2")
    trace = record(f"{ALONE} --heap user -- subject leak 32",
                   f"LD_PRELOAD={library}")
    profiles = Profiles(trace)
    equal(profiles.leaked("leak_nothing"), 0)
    equal(profiles.leaked("leak_large"), 32 * MIB)


def test_postgresqls_slowest_queries():
    sh(f"tar -xf {BUILD}/selftests/programs/postgres.tar")
    server = spawn("setpriv --reuid postgres --regid postgres --clear-groups "
                   f"{POSTGRES}/postgres -D data -k '' -h 127.0.0.1 "
                   "-c shared_buffers=8MB -c log_min_messages=panic")
    defer(lambda: server.send_signal(3) or server.wait())
    psql = f"{POSTGRES}/psql -X -h 127.0.0.1 -U postgres -o /dev/null"
    wait_until(lambda: not os.system(f"{psql} -c '' 2>/dev/null"), 600)
    write("queries", "select * from stock;\n" * 39 + "select pg_sleep(2);")

    recorder = Recorder(f"-p {server.pid} --function "
                        f"'usdt:{POSTGRES}/postgres:query__[sd]*' "
                        f"--function {POSTGRES}/postgres:PortalRun")
    sh(f"{psql} -f queries")
    recorder.end()
    for name in "query", "PortalRun":
        answer = report(f"--slice {name}")
        equal(answer["subject"]["requests"]["count"], 40)
        first = answer["findings"][0]
        print("#", first["text"])
        assert first["total_ns"] * answer["subject"]["requests"]["slow"] > 19e8
        assert first["kind"] in ("sleep", "timeout"), first


main()
