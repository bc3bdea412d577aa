#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The report's tables: in windows, on long lines, and with many rows."""

import resource

from asking import ask, dump, report
from harness import equal, main
from recordings import covered
from scenes import slow_fsync
from traces import (BLOCKED, LINUX, MS, PREEMPTED, SLEEPING, START, Step,
                    bundles, kernel, process, save, span, switch, track, wake)


def lines_under(title, options=""):
    text = ask(f"report {options}").decode()
    return text.partition(f"\n{title}")[2].split("\n\n")[0].splitlines()[1:]


def test_a_window_has_only_its_own_part():
    save(*slow_fsync())
    summary = report("--start 30ms --end 60ms")
    equal([(each["start_ns"] / MS, each["duration_ns"] / MS, each["partial"])
           for each in [*summary["stalls"], summary["files"][0]["worst"]]],
          [(30, 30, True)] * 3)
    equal([(each["worst_ns"], each["written_bytes"])
           for each in summary["devices"]], [(30 * MS, 0)])
    wait, = report("--start 78ms --end 79ms")["latencies"]
    equal((wait["duration_ns"], wait["holders"][0]["duration_ns"]), (MS, MS))


def test_preempted_and_woken_is_one_wait():
    save(LINUX, track(1, "fsync"),
         span(0, 130 * MS, 1, "fsync", "fsync", path="a", tid=10),
         switch(0, 0, 0, 10), switch(MS, 10, PREEMPTED, 11),
         wake(50 * MS, 11, 10), switch(122 * MS, 11, SLEEPING, 10),
         switch(130 * MS, 10, SLEEPING, 0))
    summary = report()
    equal([(each["state"], each["duration_ns"] / MS)
           for each in summary["files"][0]["worst"]["waits"]],
          [("R", 121), ("Running", 9)])
    equal([(each["duration_ns"], each["waits"])
           for each in summary["latencies"]], [(121 * MS, 1)])


def test_a_mostly_idle_cpu_is_not_contended():
    save(LINUX, switch(0, 0, 0, 10), switch(MS, 10, PREEMPTED, 11),
         switch(2 * MS, 11, SLEEPING, 12), switch(3 * MS, 12, SLEEPING, 13),
         switch(4 * MS, 13, SLEEPING, 0), switch(100 * MS, 0, 0, 10))
    equal(report()["latencies"][0]["cause"], "idle")


def test_a_process_lasts_as_long_as_it_runs():
    """11 runs on after the event of its exit, and 12 outlives the job."""
    def fork(time, parent, pid):
        return kernel(time * MS, parent, task_newtask=dict(pid=pid))

    def leave(time, pid, cpu):
        return kernel(time * MS, pid, cpu, sched_process_exit=dict(pid=pid))

    save(*covered(
        100 * MS, fork(0, 1, 10), switch(0, 0, 0, 10), fork(1, 10, 11),
        switch(MS, 0, 0, 11, 1), fork(2, 10, 12), switch(2 * MS, 0, 0, 12, 2),
        leave(20, 11, 1), switch(41 * MS, 11, 32, 0, 1),
        leave(50, 10, 0), switch(55 * MS, 10, 32, 0), cpus=3))
    job = report()["job"]
    equal(job["duration_ns"], 55 * MS)
    equal([(each["pid"], each["duration_ns"] / MS, each["running_ns"] / MS)
           for each in job["longest"]],
          [(12, 98, 98), (10, 55, 55), (11, 40, 40)])


def test_all_descendants():
    line = [dict(timestamp=START + pid * 10 + step, pid=pid - 1, **event)
            for pid in range(100, 10100) for step, event in enumerate([
                dict(task_newtask=dict(pid=pid)), dict(sched_switch=dict(
                    prev_pid=pid - 1, prev_state=SLEEPING, next_pid=pid))])]
    save(LINUX, dict(ftrace_events=dict(event=line)),
         kernel(MS, 0, cpu_idle={}))
    equal(len(report("-p 101 --top 20000")["processes"]), 9999)
    equal(ask("dump -p 101 -e task_newtask").count(b"\n"), 9998)


def test_ancestors_in_a_circle():
    save(process(10, "a", ppid=11), process(11, "b", ppid=12),
         process(12, "c", ppid=11), process(20, "d", ppid=10),
         switch(0, 0, 0, 20), switch(9, 20, SLEEPING, 11),
         switch(19, 11, SLEEPING, 0))
    for pid, found in (12, [11, 20]), (10, [20]), (99, []):
        equal([each["pid"] for each in report(f"-p {pid}")["processes"]],
              found)
    equal(len(dump("-p 10 -e sched_switch")), 2)


def convoy(count):
    """All block. An interrupt wakes the first, and each wakes the next."""
    tids = range(100, 100 + count)
    steps = [Step(START + at, 0, tid - 1 if at else 0, tid, BLOCKED)
             for at, tid in enumerate(tids)]
    steps.append(Step(START + count, 0, tids[-1], 0, BLOCKED))
    for at, tid in enumerate(tids):
        time, waker = START + 50 * MS + at * 10, tid - 1 if at else 0
        steps += [Step(time, 0, waker, tid, None),
                  Step(time + 1, 0, waker, tid, SLEEPING)]
    return bundles(steps, compact=False, size=1000)


def test_a_long_chain_keeps_its_end():
    save(*convoy(200), process(100, "culprit"))
    stalls = report("--top 200")["stalls"]
    equal([link.get("tid") for link in stalls[0]["chain"]],
          [298, 297, 296, 295, 102, 101, 100, None])
    equal(stalls[0]["chain_skipped"], 192)
    assert stalls[60]["chain_goes_on"] and "chain_goes_on" not in stalls[-1]

    line = lines_under("Longest stalls")[0]
    assert "  blocked <- task[298] <- ... <- " in line, line
    assert line.endswith("[100] <- interrupt") and len(line) <= 120, line


def test_a_long_command_keeps_its_end():
    words = ["cc", *(f"-DOPTION_{number}" for number in range(40)), "main.c"]
    save(*covered(
        9 * MS, *(packet for pid in (10, 11, 12) for packet in (
            kernel(pid, pid - 1, task_newtask=dict(pid=pid)),
            switch(pid + 1, 0, 0, pid, pid - 10),
            dict(timestamp=START + 99, process_tree=dict(
                processes=[dict(pid=pid, cmdline=words)])))), cpus=3))
    line = lines_under("Longest processes")[0]
    assert "  cc -DOPTION_0 " in line and " ... " in line, line
    assert line.endswith(" -DOPTION_39 main.c") and len(line) <= 120, line


def herd(count):
    """
    Two threads take turns for long, while the herd is blocked. One wakes them
    all at once, and they wait as long again for the CPU.
    """
    steps, time, running = [], START, 0

    def run(tid, state, length):
        nonlocal time, running
        steps.append(Step(time, 0, running, tid, state))
        time, running = time + length, tid

    def take_turns():
        for _ in range(count):
            steps.append(Step(time, 0, running, 10, None))
            run(10, SLEEPING, 300)
            steps.append(Step(time, 0, running, 11, None))
            run(11, SLEEPING, 100)

    tids = range(100, 100 + count)
    for tid in *tids, 11:
        run(tid, BLOCKED, 1)
    run(12, SLEEPING, 1)
    take_turns()
    steps += [Step(time, 0, 11, tid, None) for tid in tids]
    take_turns()
    for tid in tids:
        run(tid, SLEEPING, 1)
    return bundles(steps, compact=False, size=1000)


def test_a_herd_takes_linear_time():
    def cost(count):
        save(*herd(count))
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        summary = report(f"--top {count}")
        used = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

        for wait in summary["latencies"]:
            equal([(each["tid"], each["duration_ns"])
                   for each in wait["holders"][:2]],
                  [(10, 300 * count), (11, 100 * count)])
        for stall in summary["stalls"]:
            waker = stall["chain"][0]
            equal((waker["tid"], waker["sleeping_ns"], waker["duration_ns"]),
                  (11, 300 * count + 1, 301))
        return used

    # Sixteen times the herd would cost 256 times as much, if each of its
    # threads took a pass over the trace.
    small = max(cost(320), 0.02)
    assert cost(5120) < 64 * small


main(needs_module=False)
