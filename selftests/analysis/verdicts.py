#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The scripts that judge a run: tap.sh and importer.sh."""

import os
import subprocess

from harness import TESTS, equal, main, write

SCRIPTS = os.path.dirname(TESTS)


def script(name, *arguments, **variables):
    result = subprocess.run([f"{SCRIPTS}/{name}", *arguments], text=True,
                            env=dict(PATH=os.environ["PATH"], **variables),
                            capture_output=True)
    return result.returncode, result.stdout.strip().splitlines()


def count(text, log="kernel-6.12.tap", **variables):
    """Beside one test that passes."""
    write(log, text)
    write("other.tap", "ok other\n")
    return script("tap.sh", "count", log, "other.tap", **variables)


def totals(passed, failed, skipped):
    return f"{passed} passed, {failed} failed, {skipped} skipped"


def program(*results, plan=None, verdict="ok", name="a.py"):
    """As kselftest's runner prints it."""
    plan = len(results) if plan is None else plan
    inner = "".join(f"# {line}\n" for line in (f"1..{plan}", *results))
    return inner + (verdict and f"{verdict} 1 selftests: selftests: {name}\n")


def fails(text, failure, *numbers, **options):
    equal(count(text, **options),
          (1, [f"kernel-6.12.tap: not ok {failure}", totals(*numbers)]))


def test_each_test_counts_once():
    equal(count(program("ok 1 x", "ok 2 y") + "ok lint\n"),
          (0, [totals(4, 0, 0)]))
    fails(program("ok 1 x", "not ok 2 y", verdict="not ok"), "a.py: y",
          2, 1, 0)
    fails("not ok lint\n", "lint", 1, 1, 0)


def test_a_program_with_no_tests_passes_none():
    equal(count(program()), (0, [totals(1, 0, 0)]))


def test_a_program_that_ends_early_fails():
    fails(program("ok 1 x", verdict="not ok"), "a.py", 2, 1, 0)
    fails(program("ok 1 x", plan=2), "a.py ran 1 of its 2 tests", 2, 1, 0)
    fails(program("ok 1 x", verdict=""), "a program that never ended", 2, 1, 0)


def test_no_results_fail():
    write("empty.tap", "")
    equal(script("tap.sh", "count", "empty.tap"), (1, [totals(0, 0, 0)]))
    assert script("tap.sh", "count", "missing.tap")[0]


def test_a_command_that_dies_fails():
    script("tap.sh", "run", "part.tap", "sh", "-c", "echo ok x; kill -9 $$")
    equal(script("tap.sh", "count", "part.tap"),
          (1, ["part.tap: not ok part # exit=137", totals(1, 1, 0)]))


def test_a_skip_that_is_not_listed_fails():
    unexpected = " was skipped, and that is not expected"
    fails(program("ok 1 x # SKIP"), "a.py: x" + unexpected, 1, 1, 0)
    fails(program(name="a.py # SKIP"), "a.py" + unexpected, 1, 1, 0)
    fails(program("ok 1 triggers # SKIP", name="producer.py"),
          "producer.py: triggers" + unexpected, 1, 1, 0)


def test_a_listed_skip_passes_only_when_the_list_says():
    expected = 0, [totals(1, 0, 1)]
    for text in ("ok importer: a.x # SKIP TRACE_PROCESSOR is not set\n",
                 "# ok 5 # SKIP the_importer_follows_large_ids\n"
                 "ok unit: test_interner\n"):
        equal(count(text), expected)
        equal(count(text, TRACE_PROCESSOR="there")[0], 1)

    text = program("ok 1 page_faults # SKIP", name="lanes.py")
    equal(count(text, "kernel-6.12-arm64-16k.tap"), expected)
    equal(count(text)[0], 1)

    text = program("ok 1 a_build_with_a_serial_step # SKIP", name="answers.py")
    equal(count(text, CPUS="2"), expected)
    equal(count(text)[0], 1)


def test_only_claims_that_all_hold_pass():
    def answered(rows, status=0):
        write("fake", f"""#!/bin/sh
            printf '"claim","holds"\\n{rows}'; exit {status}""")
        os.chmod("fake", 0o755)
        status, lines = script("importer.sh", ".", TRACE_PROCESSOR="./fake")
        return status, lines[-1]

    write("x.sql", "")
    equal(answered('"a",1\\n"b",1\\n'), (0, "ok importer: x"))
    for rows, status in (('"a",1\\n"b",0\\n', 0), ("", 0), ('"a",1\\n', 1),
                         ('"a",1\\n"b","[NULL]"\\n', 0)):
        equal(answered(rows, status), (1, "not ok importer: x"))


main(needs_module=False)
