#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Recordings end, whatever the CPUs and the recorder are doing."""

import json
import os
import signal
import subprocess
import time

from harness import (defer, equal, main, need_cpus, read, set_for_test, sh,
                     slow, spawn, wait_until)
from recorder import Recorder, load, recordings, ringside

# Not to the disk, which may need a worker on the CPU that is owned.
BRIEF = "-t 200ms -o /dev/null"


def states():
    return [each["state"] for each in recordings()]


def workers():
    return sh("pgrep --parent 2 --exact ringside || :").split()


def own_cpu(cpu):
    """Starts a real-time loop there, which lets no worker thread run."""
    need_cpus(2)
    allowed = os.sched_getaffinity(0)
    defer(os.sched_setaffinity, 0, allowed)
    os.sched_setaffinity(0, allowed - {cpu})
    set_for_test("/proc/sys/kernel/sched_rt_runtime_us", -1)
    # RCU itself would stall without these, which no administrator allows.
    for pid in sh(f"pgrep -x '(ksoftirqd|ktimers|rcuc)/{cpu}'").split():
        defer(os.sched_setscheduler, int(pid), os.sched_getscheduler(int(pid)),
              os.sched_getparam(int(pid)))
        os.sched_setscheduler(int(pid), os.SCHED_FIFO, os.sched_param(99))

    # Only once it spins: loading it may need that CPU's kernel threads.
    loop = spawn(f"taskset -c {cpu} sh -c ': >spins; while :; do :; done'")
    wait_until(lambda: os.path.exists("spins"))
    os.sched_setscheduler(loop.pid, os.SCHED_FIFO, os.sched_param(98))
    return loop


@slow
def test_a_real_time_loop_on_the_last_cpu():
    # As on a tuned machine. Otherwise SRCU's work follows its timer there.
    set_for_test("/proc/sys/kernel/timer_migration", 0)
    own_cpu(max(os.sched_getaffinity(0)))
    for options in "", "--profile --off-cpu -e power/suspend_resume":
        equal(ringside(f"record {BRIEF} {options}").returncode, 0)


@slow
def test_a_real_time_loop_that_draws_timers():
    """SRCU can stall at any point, and perf waits for it under a lock."""
    loop = own_cpu(max(os.sched_getaffinity(0)))
    for options in "", "--profile -e power/suspend_resume":
        result = ringside(f"record {BRIEF} {options}")
        assert not result.returncode or "stalled" in result.stderr, result
        reader = spawn("cat /sys/kernel/tracing/events/power/cpu_idle/format",
                       stdout=subprocess.DEVNULL)
        equal(reader.wait(30), 0)
    loop.kill()
    wait_until(lambda: not workers())


@slow
def test_a_real_time_loop_on_the_first_cpu():
    """SRCU's callbacks run there, so the teardown can stall."""
    loop = own_cpu(0)
    for _ in range(2):
        result = ringside(f"record {BRIEF} -e @sched,power/suspend_resume")
        assert not result.returncode or "stalled" in result.stderr, result
    equal(states(), [])

    if workers():
        result = subprocess.run(["rmmod", "ringside"], capture_output=True)
        assert b"in use" in result.stderr, result
    loop.kill()
    wait_until(lambda: not workers())


def test_the_kernel_ends_a_timed_recording():
    recorder = Recorder("-e @sched,@counters -t 3s")
    # Its last step of starting is to poll the counters, and then it sleeps.
    wait_until(lambda: "poll" in read(f"/proc/{recorder.process.pid}/wchan"))
    with recorder.frozen():
        wait_until(lambda: states() == ["stopping"])
        wait_until(lambda: not workers())
        ran = recordings()[0]["duration_ns"]
        time.sleep(2)
    equal(recorder.process.wait(), 0)

    assert ran >= 3e9, ran
    equal(load().summary["duration_ns"], ran)
    report = json.loads(sh("ringside report --json"))
    assert report["duration_ns"] < ran + 1e9, (report["duration_ns"], ran)


def test_stop_switches_off_a_suspended_recorder():
    recorder = Recorder("-e @sched")
    with recorder.frozen():
        stop = spawn("ringside stop", stderr=subprocess.DEVNULL)
        wait_until(lambda: states() == ["stopping"])
        stop.send_signal(signal.SIGKILL)
    equal(recorder.process.wait(), 0)
    assert load().summary["events"]


main()
