# SPDX-License-Identifier: GPL-2.0-only
"""Pieces and snapshots as a recorder writes them, and ways to compare."""

import os
import subprocess

from asking import report
from harness import Skip, equal
from recordings import cover
from traces import LINUX, START, Step, bundles, save

TIMES = ("running_ns", "runnable_ns", "throttled_ns", "io_ns", "blocked_ns",
         "sleeping_ns", "unknown_ns")


def origin(boot="boot-1", host="db1", recorder=9):
    return dict(timestamp=START, process_tree=dict(subject=dict(
        recorder_pid=recorder, boot_id=boot, host=host)))


def _counts(phase, cpus, read):
    return dict(ftrace_stats=dict(phase=phase, cpu_stats=[
        dict(cpu=cpu, read_events=read) for cpu in range(cpus)]))


def piece(path, start, end, *packets, cpus=1, is_snapshot=False, **where):
    """Times count from START. Only pieces count their events on."""
    save(LINUX, origin(**where),
         _counts("START_OF_TRACE", cpus, 0 if is_snapshot else start),
         *(cover(cpu, since=start) for cpu in range(cpus)), *packets,
         _counts("END_OF_TRACE", cpus, end),
         *(cover(cpu, until=end, is_last=True) for cpu in range(cpus)),
         path=path)
    return path


def part_of(steps, path, start, end, **options):
    """Of a random_schedule(), beginning with made-up switches."""
    cpus = max(step.cpu for step in steps) + 1
    running, own = [0] * cpus, []
    for step in steps:
        if step.time <= START + start and step.state is not None:
            running[step.cpu] = step.tid
        elif START + start < step.time <= START + end:
            own.append(step)
    first = [Step(START + start, cpu, 0, tid, 0) for cpu in range(cpus)
             for tid in {0: 0, running[cpu]: 0}]
    return piece(path, start, end, *bundles(first + own, size=40)[1:],
                 cpus=cpus, **options)


def figures(options="", path="ringside.pftrace"):
    """What a report measures, without the numbering of its own."""
    whole = report(f"--top 1000 {options}", path)
    return dict(
        {key: whole[key] for key in ("duration_ns", "cpu_time_ns", "lost")},
        total=whole["total"],
        threads={thread["tid"]: [thread[key] for key in TIMES]
                 for each in whole["processes"] for thread in each["threads"]},
        functions={each["function"]: each["total_ns"]
                   for each in whole["blocking_functions"]},
        storage={each.get("path", each.get("device")): [
            each[key] for key in ("count", "total_ns", "written_bytes")]
            for each in whole["files"] + whole["devices"]},
        stacks={(each["process"], *each["stack"]): each["weight"]
                for each in whole["stacks"]})


def same(actual, expected):
    for key in expected:
        equal((key, actual[key]), (key, expected[key]))


def refusal(arguments, status=1):
    result = subprocess.run(f"ringside {arguments}", shell=True, text=True,
                            capture_output=True, stdin=subprocess.DEVNULL)
    equal((result.returncode, result.stderr), (status, result.stderr))
    return result.stderr


def importer_errors(path):
    if not os.environ.get("TRACE_PROCESSOR"):
        raise Skip("TRACE_PROCESSOR is not set")
    return subprocess.run(
        [os.environ["TRACE_PROCESSOR"], "-Q",
         "select name from stats where value > 0 "
         "and severity in ('error', 'data_loss')", path],
        text=True, capture_output=True, check=True).stdout.split()[1:]
