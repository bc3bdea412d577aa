#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""A trace that lacks something says so, and passes no check."""

import json
import os
import re
import subprocess

from asking import TRACE, ask, report
from harness import TESTS, equal, main, read
from recordings import covered, lost
from traces import (MS, PREEMPTED, SLEEPING, encode, generic, kernel, marker,
                    process, save, span, subject, switch, track)

DEAD = 0x10


def run(command):
    return subprocess.run(command, shell=True, text=True, capture_output=True)


def job(*more, throttled=None, wanted={}):
    """The command forks cc, which exits at 60 ms. web is no part of it."""
    def held(tid, cpu, path):
        return [switch(20 * MS, tid, PREEMPTED, 0, cpu), track(1, path),
                span(20 * MS, 22 * MS, 1, "throttled", "throttle", cpu=cpu,
                     cgroup=path), switch(22 * MS, 0, 0, tid, cpu)]

    return covered(
        100 * MS, process(9, "ringside"), process(10, "sleep", 9),
        process(20, "web"), subject(10, 9, **wanted),
        generic(0, 10, "task_cgroup", pid=10, path="/job"),
        generic(0, 20, "task_cgroup", pid=20, path="/web"),
        switch(0, 0, 0, 10), switch(0, 0, 0, 20, 1),
        kernel(MS, 10, task_newtask=dict(pid=11, comm="cc")),
        generic(1, 10, "task_cgroup", pid=11, path="/job"),
        switch(2 * MS, 10, SLEEPING, 11), marker(3 * MS, 11, "B|11|parse"),
        marker(4 * MS, 11, "E|11"), *(held(*throttled) if throttled else []),
        kernel(60 * MS, 11, sched_process_exit=dict(pid=11)),
        switch(60 * MS, 11, DEAD, 0), *more)


def omitted(**messages):
    return dict(process_tree=dict(omissions=[
        dict(cause=cause, message=text) for cause, text in messages.items()]))


def refused(reason, options=""):
    """Only --strict fails, and it prints the report all the same."""
    equal(run(f"ringside report {options}").returncode, 0)
    result = run(f"ringside report --strict --json {options}")
    equal(result.returncode, 1)
    assert json.loads(result.stdout)
    assert re.search(f"--strict fails: .*{reason}", result.stderr), result


def test_omissions_reach_every_verb():
    save(*job(omitted(probes="old", proc="no /proc\x1b"),
              omitted(probes="kprobes are off")))
    summary = report("--comm cc")
    equal(summary["omissions"],
          [dict(cause="probes", message="kprobes are off"),
           dict(cause="proc", message="no /proc\x1b")])
    first = summary["findings"][0]
    equal(first["kind"], "none")
    assert first["text"].endswith("is incomplete: probes, proc."), first
    assert rb"(proc): no /proc\x1b" in ask("report")
    for verb in "report", "dump", "tracks", f"rows {TRACE} cpu_data --json":
        assert ("warning: the recording is incomplete (probes): kprobes are "
                "off\n") in run(f"ringside {verb}").stderr, verb
    refused("kprobes are off")


def test_a_whole_trace_passes():
    save(*job())
    equal(report("--strict")["omissions"], [])
    ask("report --strict --cgroup job --start 1ms --end 1s --slice parse")


def test_a_flawed_trace_fails():
    save(*job(lost(70 * MS, marker(80 * MS, 20, "I|20|a"))))
    refused("events were lost")
    refused("events were lost", "--end 10ms")
    save(*job()[:-2])
    refused("ends before its recording did")
    save(encode(*job()[:-1]), encode(job()[-1])[:-3])
    refused("")
    save(*covered(100 * MS))
    refused("has no events")


def test_a_question_that_matches_nothing_fails():
    save(*job())
    refused("filter matches no task of the trace", "-p 99")
    refused("filter matches no task of the trace", "--comm cc --cgroup web")
    refused("--cgroup wbe .*did you mean /web", "--cgroup job,wbe")
    refused("no task that is seen in the window", "--comm cc --start 70ms")
    refused("window is past the trace", "--start 100ms")
    refused("--slice matches no", "--slice link")
    refused("no such stacks", "--folded")
    save(*job(wanted=dict(cgroup="db")))
    refused("recording's filter matches no task")


def passes_in_ci():
    """The recipe as it is printed, on the trace that is there already."""
    section = read(f"{TESTS}/../../docs/recipes.md").split(" in CI?")[1]
    script = "\n".join(re.findall(r"^    (.*)", section.split("\n## ")[0],
                                  re.M))
    assert script.startswith("sudo ringside record ")
    return run(script.replace("sudo ringside record", "true")).returncode == 0


def test_the_recipe_for_ci():
    save(*job())
    assert passes_in_ci()
    os.truncate(TRACE, os.path.getsize(TRACE) // 2)
    assert not passes_in_ci()
    os.truncate(TRACE, 0)
    assert not passes_in_ci()
    os.remove(TRACE)
    assert not passes_in_ci()

    save(*job(throttled=(20, 1, "/web")))
    assert passes_in_ci() and report()["total"]["throttled_ns"]
    save(*job(throttled=(11, 0, "/job")))
    assert not passes_in_ci()


main(needs_module=False)
