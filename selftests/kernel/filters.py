#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Filters, and what the trace says of cgroups."""

import collections
import os
import subprocess

from harness import (IS_X86, KERNEL, Skip, equal, main, make_cgroup,
                     need_cpus, read, sh, spawn, wait_until, wchan, write)
from recorder import Recorder, record, ringside

CALLS = "-e sys_enter,sys_enter_getppid,sched_switch,sched_waking"
NEIGHBOUR = "workload syscalls 7; workload pingpong 50"
GETPPID, CHDIR = (110, 80) if IS_X86 else (173, 49)


def calls(trace):
    """How many marked calls each thread made, the same in both lanes."""
    def by_thread(events):
        return collections.Counter(event.pid for event in events)

    fast = trace.select("sys_enter", id=GETPPID)
    equal(by_thread(trace.select("sys_enter_getppid")), by_thread(fast))
    return sorted(by_thread(event for event in fast
                            if event.fields["args"][1:3] == [2, 3]).values())


def shows_the_neighbour(trace):
    assert trace.select("sched_switch", next_comm="pong")
    # On one CPU, one of the two may always be preempted before it can sleep.
    assert any(trace.select("sched_waking", comm=name)
               for name in ("ping", "pong"))
    equal(trace.summary["warnings"], [])


def test_processes_with_their_threads_and_descendants():
    parent = spawn("sh -c 'exec 3<&0; workload thread-syscalls 11 <&3 & "
                   "read line; sh -c \"workload syscalls 13; :\"; wait'",
                   stdin=subprocess.PIPE)
    children = f"/proc/{parent.pid}/task/{parent.pid}/children"
    wait_until(lambda: read(children) and len(
        os.listdir(f"/proc/{read(children)}/task")) == 2)

    recorder = Recorder(f"{CALLS} -p {parent.pid}")
    sh(NEIGHBOUR)
    parent.communicate()
    trace = recorder.finish()
    equal(calls(trace), [11, 13])
    shows_the_neighbour(trace)


def test_only_the_command():
    os.mkfifo("begun")
    os.mkfifo("done")
    spawn(f"sh -c 'cat begun; {NEIGHBOUR}; : >done'")
    trace = record(f"{CALLS} --only-command -- sh -c ': >begun; cat done; "
                   "(workload syscalls 5 &) | cat'")
    equal(calls(trace), [5])
    shows_the_neighbour(trace)
    recorder = {tid for tid, thread in trace.threads().items()
                if thread.name == "ringside"}
    assert recorder
    equal(recorder & {event.pid for event in trace.select("sys_enter")}, set())


def run_in(folder, command):
    sh(f"echo $$ >{folder}/cgroup.procs; exec {command}")


def test_a_unit_with_its_subtree_even_when_made_again():
    unit = make_cgroup("ringside.slice") + "/web.service"
    os.mkdir(unit)
    recorder = Recorder(f"{CALLS} --cgroup web")
    sh(NEIGHBOUR)
    run_in(unit, "workload syscalls 2")

    wait_until(lambda: "populated 0" in read(f"{unit}/cgroup.events"))
    os.rmdir(unit)
    os.makedirs(f"{unit}/later")
    run_in(f"{unit}/later", "workload syscalls 3")
    run_in(os.path.dirname(unit), "workload syscalls 4")
    trace = recorder.finish()

    equal(calls(trace), [2, 3])
    shows_the_neighbour(trace)


def test_cpus_and_single_system_calls():
    need_cpus(2)
    trace = record(f"{CALLS} -C 1 -- sh -c 'taskset -c 1 workload syscalls 3;"
                   f" taskset -c 0 sh -c \"{NEIGHBOUR}\"'")
    equal(calls(trace), [3])
    shows_the_neighbour(trace)

    trace = record("-e @default,@syscalls --syscalls getppid,sys_chdir -- "
                   "sh -c 'workload syscalls 3; cd /'")
    for name in "sys_enter", "sys_exit":
        equal({event.fields["id"] for event in trace.select(name)},
              {GETPPID, CHDIR})
    assert trace.select("sched_switch")


def test_a_filter_that_matches_nothing_warns():
    sleeper = spawn("sleep 100")
    wait_until(lambda: "nanosleep" in wchan(sleeper.pid))
    for option in (f"-p {sleeper.pid}", f"--cgroup {make_cgroup('empty')}",
                   "--syscalls reboot"):
        result = ringside(f"record -e cpu_idle -t 50ms {option}")
        equal(result.returncode, 0)
        assert "filter matched nothing" in result.stderr, option


def test_bad_filters_are_refused_at_once():
    for option, status, words in (
            ("-p 4194303", 1, "no process has the id 4194303"),
            ("-p nginx", 2, "not a process id"),
            ("-C 9999", 2, "past this machine's last CPU"),
            ("--cgroup nowhere", 1, "no cgroup, unit or container"),
            ("--only-command", 2, "needs a command"),
            ("--syscalls opne", 2, "unknown system call 'opne'")):
        result = ringside(f"record {option}")
        equal((result.returncode, result.stderr.count("\n")), (status, 1))
        assert words in result.stderr, result.stderr
    equal(os.listdir(), [])


def test_each_task_carries_its_cgroup():
    old, new = make_cgroup("old"), make_cgroup("new")
    mover = spawn("workload thread-syscalls 1", stdin=subprocess.PIPE)
    wait_until(lambda: len(os.listdir(f"/proc/{mover.pid}/task")) == 2)
    tids = [int(tid) for tid in os.listdir(f"/proc/{mover.pid}/task")]
    write(f"{old}/cgroup.procs", mover.pid)

    recorder = Recorder("-e cpu_idle")
    os.mkdir(f"{new}/inner")
    write(f"{new}/inner/cgroup.procs", mover.pid)
    run_in(old, "workload threads born")
    trace = recorder.finish()

    def paths(tid):
        return [event.fields["path"]
                for event in trace.select("task_cgroup", pid=tid)]
    born, = [tid for tid, thread in trace.threads().items()
             if thread.name == "born"]
    equal([paths(tid) for tid in [*tids, born]],
          [["/old", "/new/inner"]] * 2 + [["/old"]])
    # One that ended just before the start is seen only as it is freed.
    assert all(paths(tid) or trace.select("sched_process_free", pid=tid)
               for tid in trace.threads())
    trace.ask_importer("cgroups", labelled=f"""
        (select group_concat(extract_arg(arg_set_id,
                                         'chrome.process_label[0]'))
         from process where pid = {mover.pid}) = '/new/inner'""")


def test_cpu_quota_throttling_is_on_the_timeline():
    if "cpu" not in read("/sys/fs/cgroup/cgroup.controllers").split():
        raise Skip("this needs the cpu controller in the unified hierarchy")
    write("/sys/fs/cgroup/cgroup.subtree_control", "+cpu")
    folder = make_cgroup("limited")
    write(f"{folder}/cpu.max", "10000 100000")

    recorder = Recorder()
    sh(f"timeout 1 taskset 1 sh -c 'echo $$ >{folder}/cgroup.procs; "
       "while :; do :; done' || :")
    # Since 6.18 a task can die while its group is still throttled.
    write(f"{folder}/cpu.max", "max")
    trace = recorder.finish()

    slices = trace.slices("throttled /limited")
    counted = dict(line.split() for line in
                   read(f"{folder}/cpu.stat").splitlines())
    total = sum(each.end - each.start for each in slices)
    assert len(slices) >= 3
    totals = [total]
    if KERNEL >= (6, 18):
        # Its cpu.stat leaves out a last throttling that held no task.
        totals.append(total - (slices[-1].end - slices[-1].start))
    theirs = int(counted["throttled_usec"]) * 1000
    assert any(abs(ours / theirs - 1) < 0.05 for ours in totals), (
        theirs, [each.end - each.start for each in slices])
    equal({each.notes["cpu"] for each in slices}, {0})
    trace.ask_importer("throttle", shown=f"""
        (select sum(dur) from slice where category = 'throttle') = {total}""")


main()
