#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The lint of the direction of calls, on programs with planted faults."""

import os
import subprocess

from harness import TESTS, equal, main, write


def lint(calls):
    """Each file defines a function of its name, which calls the given ones."""
    for path, callees in calls.items():
        folder, name = os.path.split(path)
        body = "".join(f"void {each}(void); {each}();" for each in callees)
        os.makedirs(f"out/user/{folder}", exist_ok=True)
        write("in.c", f"void {name}(void) {{ {body} }}")
        subprocess.check_call(["cc", "-c", "in.c", f"-oout/user/{path}.o"])
    write("layers", "# top low\nlow left top\nlow right top\ntop/in top/out\n")
    result = subprocess.run([f"{os.path.dirname(TESTS)}/layers.sh", "layers",
                             "out", *(f"out/user/{path}.o" for path in calls)],
                            text=True, capture_output=True)
    return result.returncode, sorted(result.stderr.splitlines())


def test_calls_that_go_down_pass():
    equal(lint({"top/out/a": "bcd", "top/in/b": "cd", "left/c": "d",
                "low/d": "e", "low/e": "z"}), (0, []))


def test_a_circle_fails():
    equal(lint({"low/a": "b", "low/b": "c", "low/c": "ad", "low/d": ""}), (1, [
        "  low/a.c uses, of low/b.c: b",
        "  low/b.c uses, of low/c.c: c",
        "  low/c.c uses, of low/a.c: a",
        "these files call each other in a circle:"]))


def test_a_call_upward_or_sideways_fails():
    calls = {"low/a": "e", "left/b": "c", "right/c": "", "top/in/d": "e",
             "top/out/e": "", "unlisted/f": "a"}
    equal(lint(calls), (1, [
        "left/b.c uses c of right/c.c, but right is not below left",
        "low/a.c uses e of top/out/e.c, but top is not below low",
        "top/in/d.c uses e of top/out/e.c, but top/out is not below top/in",
        "unlisted/f.c uses a of low/a.c, but low is not below unlisted"]))


main(needs_module=False)
