#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Two runs, and what changed between them."""

import json
import os

from asking import ask, attempt
from harness import TESTS, equal, main
from story import Story, ns
from traces import MS, futex, inode, marker, save

PROGRAMS = f"{TESTS}/../programs/traces"


def job(path, locked=0, piped=100, pid=10):
    """It works for 200 ms, beside its waits."""
    end = 200 + locked + piped
    story = Story(end)
    story.command(pid, "job")
    story.process(pid + 1, "holder")
    story.process(pid + 2, "feeder")
    story.wait(pid, 50, 50 + piped, "read", inode("pipe", pid), by=pid + 2)
    if locked:
        story.wait(pid, 100 + piped, 100 + piped + locked, "futex",
                   futex(pid, 64 * pid, True), by=pid + 1)
    story.exit(end, pid)
    save(*story.told(), path=path)


def diff(arguments="old new"):
    return json.loads(ask(f"diff {arguments} --json"))


def test_the_new_cause_is_first():
    job("old")
    job("new", locked=150, piped=110, pid=500)
    answer = diff()
    assert answer["alarm"] and "lock at" in answer["text"], answer
    equal([(each["kind"], round(each["change_ns"] / MS))
           for each in answer["causes"][:2]], [("lock", 150), ("running", 10)])
    equal(sum(each["change_ns"] for each in answer["causes"]),
          answer["change_ns"])
    equal(sorted(each["name"] for each in answer["threads"]),
          ["feeder", "holder", "job", "ringside"])
    equal(ask("diff old new").decode().splitlines()[0], "* " + answer["text"])

    back = diff("new old")
    assert not back["alarm"] and "less: waiting for the lock" in back["text"]


def test_like_runs_give_no_alarm():
    job("old")
    job("new", piped=112, pid=500)
    assert not diff()["alarm"] and "no real change" in diff()["text"]
    for name in "make-healthy", "nginx", "postgres-lock":
        answer = diff(f"{PROGRAMS}/{name}.pftrace.gz " * 2)
        equal((answer["alarm"], answer["change_ns"]), (False, 0))


def test_a_real_program():
    answer = diff(f"{PROGRAMS}/nginx-healthy.pftrace.gz "
                  f"{PROGRAMS}/nginx.pftrace.gz")
    assert answer["alarm"] and "backend" in answer["text"], answer["text"]


def test_requests():
    for path, count, wait in ("old", 10, 1), ("new", 4, 41):
        story = Story(1000)
        story.process(20, "server")
        for start in range(10, 90 * count, 90):
            story.add(marker(ns(start), 20, "B|20|get"),
                      marker(ns(start + wait + 9), 20, "E|20"))
            story.nap(20, start + 1, start + 1 + wait)
        save(*story.told(), path=path)
    answer = diff("old new --slice get")
    equal((answer["old_ns"], answer["new_ns"], answer["alarm"]),
          (10 * MS, 50 * MS, True))
    equal(answer["causes"][0]["kind"], "sleep")
    assert "no finished slice" in attempt("diff old new --slice put").stderr


def test_the_gate():
    job("old")
    job("new", locked=30)
    for percent, status in ("11", 0), ("9%", 1), ("-1", 2), ("ten", 2):
        equal(attempt(f"diff old new --fail-above={percent}").returncode,
              status)
    equal(attempt("diff new old --fail-above 0").returncode, 0)

    with open("new", "ab") as file:
        file.write(b"\n\x7f")
    result = attempt("diff old new --fail-above 1000")
    assert result.returncode == 1 and "--fail-above: new: " in result.stderr
    equal(attempt("diff old new").returncode, 0)
    os.remove("new")
    equal(attempt("diff old new").returncode, 1)
    equal(attempt("diff old").returncode, 2)


main(needs_module=False)
