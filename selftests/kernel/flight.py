#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The flight recorder: its snapshots, its triggers and its rings."""

import glob
import json
import os
import signal
import subprocess
import time

from harness import (boottime, defer, equal, load_module, main, need_cpus, sh,
                     slow, spawn, wait_until, write)
from pftrace import Trace
from recorder import Recorder, recordings, ringside

SCHED = "-b 1M -e sched_switch,sched_waking,sched_blocked_reason"


def snapshot(arguments=""):
    result = ringside(f"snapshot {arguments}")
    assert result.returncode == 0, result.stderr
    return Trace(result.stdout.strip())


def files():
    return sorted(glob.glob("ringside.*.pftrace"))


def triggered(number=1):
    name = f"ringside.{number:04}.pftrace"
    wait_until(lambda: os.path.exists(name))
    trace = Trace(name)
    return trace, trace.slices("trigger")[0]


def span(trace):
    covered, = trace.slices("every CPU is covered")
    return covered


def test_a_snapshot_stands_alone():
    with open("opened", "wb", 0) as opened:
        recorder = Recorder("--flight 4s -e @default,ext4_da_write_begin")
        sleeper = spawn("sleep 1000")
        sh("ringside mark forgotten; sleep 8")
        equal(glob.glob("ringside.*"), [])

        opened.write(b"x")
    sh("echo x >gone; sync gone; rm gone; workload threads brief")
    sleeper.kill()
    trace = snapshot()

    trace.assert_stands_alone()
    equal(trace.path, os.path.abspath("ringside.0001.pftrace"))
    assert 4e9 <= span(trace).end - span(trace).start < 4.5e9
    assert min(event.time for event in trace.events) >= span(trace).start
    assert not trace.slices("forgotten")

    equal(trace.process("sleep", "1000").pid, sleeper.pid)
    assert trace.process("workload", "threads", "brief")
    assert trace.slices(f"fsync {os.path.abspath('gone')}")
    equal([trace.inode(event.fields["dev"], event.fields["ino"],
                       event.time).paths
           for event in trace.select("ext4_da_write_begin")],
          [[os.path.abspath(name)] for name in ("opened", "gone")])

    summary = recorder.end()
    equal((summary["snapshots"], summary["files"]), (1, [trace.path]))
    trace.ask_importer(
        "snapshot",
        named="not exists (select 1 from sched join thread using (utid) "
              "where name is null or upid is null)",
        every_cpu=f"(select count(distinct cpu) from sched) = "
                  f"{len(os.sched_getaffinity(0))}",
        length="trace_dur() between 4e9 and 4.5e9",
        wall_clock=f"to_realtime(trace_start()) < {time.time_ns()}",
        reasons="exists (select 1 from thread_state "
                "where blocked_function is not null)",
        marked="exists (select 1 from slice where name = 'trigger snapshot')")


def test_recording_goes_on_without_a_gap():
    recorder = Recorder("--flight 1m -b 4M -e sys_enter --syscalls getppid")
    caller = spawn("workload bursts 200")
    for _ in range(3):
        os.waitpid(caller.pid, os.WUNTRACED)
        recorder.process.send_signal(signal.SIGUSR1)
        caller.send_signal(signal.SIGCONT)
    os.waitpid(caller.pid, os.WUNTRACED)

    trace = snapshot("-o mine")
    equal([(event.pid, event.fields["args"][0])
           for event in trace.select("sys_enter")
           if event.fields["args"][1:3] == [2, 3]],
          [(caller.pid, i) for i in range(1, 800) if i % 200])
    equal(triggered()[1].name, "trigger SIGUSR1")
    equal(len(recorder.end()["files"]), len(files()))


def test_small_rings_warn_and_keep_the_newest():
    need_cpus(2)
    load_module("ringside_storm")
    recorder = Recorder("--flight 1m -b 32K -e cpu_idle,sched_switch")
    storm = spawn("taskset -c 0 sh -c "
                  "'echo 1 2500 >/sys/module/ringside_storm/parameters/storm'")
    wait_until(lambda: recordings()[0]["flight"]["warning"])
    assert "the rings cover only" in sh("ringside status")

    # While writers nest and overwrite: no record is torn, and none is skipped.
    trace = snapshot()
    storm.wait()
    numbers = {}
    for event in trace.select("cpu_idle"):
        state = event.fields["state"]
        if event.cpu == 1 and 1 <= state >> 28 <= 4:
            equal(event.fields["cpu_id"], ~state & 0xffffffff)
            numbers.setdefault(state >> 28, []).append(state)
    assert numbers[1][0] & 0xfffffff, "nothing was overwritten"
    for seen in numbers.values():
        equal(seen, list(range(seen[0], seen[0] + len(seen))))

    assert span(trace).end - span(trace).start < 10e9
    assert "try -b" in recorder.end()["warnings"][0]


@slow
def test_rings_are_sized_from_the_rate():
    def ring_size():
        recorder = Recorder("--flight 100s -e sys_enter --syscalls getppid")
        return recorder.end()["ring_size"]

    quiet = ring_size()
    spawn("workload syscalls 1000000000")
    assert quiet < ring_size() <= 256 << 20


def mkdirat(name):
    """Not every architecture has the plain call."""
    folder = os.open(".", os.O_PATH)
    os.mkdir(name, dir_fd=folder)
    os.close(folder)


@slow
def test_event_trigger_with_after_cooldown_and_keep():
    recorder = Recorder(f"--flight 5s {SCHED} --after 500ms --cooldown 1s "
                        "--keep 2 --trigger event:sys_enter_mkdirat")
    mkdirat("first")
    mkdirat("ignored")
    trace, trigger = triggered()

    equal((trigger.name, trigger.notes["tid"]),
          ("trigger event:sys_enter_mkdirat", os.getpid()))
    assert span(trace).end >= trigger.start + 500e6
    equal(len(trace.select("sys_enter_mkdirat")), 2)
    trace.ask_importer("trigger", on_its_thread=f"""
        exists (select 1 from thread_slices
                where category = 'trigger' and tid = {os.getpid()})""")

    for number in 2, 3:
        time.sleep(1.2)
        equal(files()[-1], f"ringside.{number - 1:04}.pftrace")
        mkdirat(f"next{number}")
        triggered(number)
    recorder.end()
    equal(files(), ["ringside.0002.pftrace", "ringside.0003.pftrace"])


def test_mark_triggers():
    recorder = Recorder(f"--flight 2s {SCHED},ftrace/print --cooldown 10ms "
                        "--trigger 'mark:slow*' --trigger mark:jank")
    sh("ringside mark not slow; ringside mark slow query")
    equal(triggered()[1].name, "trigger mark:slow query")
    write("/sys/kernel/tracing/trace_marker", "B|1|jank")
    equal(triggered(2)[0].slices("trigger")[-1].name, "trigger mark:B|1|jank")
    equal(recorder.end()["snapshots"], 2)


def test_blocked_trigger_fires_for_selected_tasks_while_they_are_stuck():
    os.mkfifo("gate")
    defer(lambda: os.close(os.open("gate", os.O_RDWR)))
    stuck = spawn("sh -c 'read line; exec workload stuck gate'",
                  stdin=subprocess.PIPE)
    recorder = Recorder(f"--flight 5s {SCHED} -p {stuck.pid} "
                        "--trigger blocked:1s")
    spawn("workload stuck gate")
    time.sleep(2.5)
    equal(files(), [])

    stuck.stdin.close()
    trace, trigger = triggered()
    equal((trigger.name, trigger.notes["tid"], trigger.notes["comm"]),
          ("trigger blocked", stuck.pid, "workload"))
    began = trace.select("sched_blocked_reason", pid=stuck.pid)[-1].time
    assert abs(trigger.start - trigger.notes["waited_ns"] - began) < 50e6
    assert trigger.notes["waited_ns"] >= 1e9
    recorder.end()


@slow
def test_runnable_trigger():
    need_cpus(2)
    victim = spawn("taskset -c 1 sh -c 'while :; do :; done'")
    recorder = Recorder(f"--flight 3s {SCHED} -p {victim.pid} "
                        "--trigger runnable:400ms")
    time.sleep(1)
    equal(files(), [])

    start = boottime()
    hog = spawn("taskset -c 1 chrt -f 1 sh -c 'while :; do :; done'")
    trigger = triggered()[1]
    hog.kill()
    equal((trigger.name, trigger.notes["tid"]),
          ("trigger runnable", victim.pid))
    assert 400e6 <= trigger.notes["waited_ns"] <= trigger.start - start + 50e6
    recorder.end()


def test_writing_a_snapshot_fires_no_trigger():
    recorder = Recorder(f"--flight 2s {SCHED} --cooldown 10ms "
                        "--trigger event:sys_enter_renameat2")
    snapshot()
    time.sleep(1)
    equal(recorder.end()["snapshots"], 1)


def test_the_verb_chooses_and_refuses():
    def refuses(arguments, words):
        result = ringside(f"snapshot {arguments}")
        equal((result.returncode, result.stderr.count("\n")), (1, 1))
        assert words in result.stderr, result.stderr

    sh("ringside record --background --name plain -o plain -e cpu_idle")
    defer(sh, "ringside stop plain 2>&-")
    refuses("", "no flight recorder")
    refuses("plain", "not a flight recorder")

    sh(f"ringside record --background --name wings --flight 1s -z {SCHED}")
    refuses("-o /missing/file", "cannot write")
    refuses("-o /dev/full", "No space left")
    sh("ringside snapshot -o - 2>&- | cat >piped")
    Trace("piped").assert_stands_alone()
    summary = json.loads(sh("ringside stop wings --json 2>&-"))
    equal((summary["ok"], summary["snapshots"], files()), (True, 1, []))


main()
