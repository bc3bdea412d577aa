#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Records carry the boot clock, read directly or from the cycle counter."""

import ctypes
import fcntl
import os
import subprocess
import time

from harness import (Skip, defer, equal, load_module, main, need_cpus, read,
                     set_for_test, spawn, write)
from recorder import Recorder

CLOCKSOURCE = "/sys/devices/system/clocksource/clocksource0"
COUNTED = "RINGSIDE_COUNTED" in os.environ
LIMIT_NS = 1000
PEST_SPARE_VIRTIO = 0x5005


def check_stamps(disturb, quick_clock=True):
    """Each call lies between the program's own readings of the clock."""
    recorder = Recorder("-e sys_enter --syscalls getppid")
    program = spawn("stamps", stdin=subprocess.PIPE)
    time.sleep(0.3)
    disturb()
    time.sleep(0.3)
    program.communicate()

    trace = recorder.finish()
    # The first is that of the shell which starts the program.
    calls = [(event.fields["args"][0], event.time)
             for event in trace.select("sys_enter")
             if event.pid == program.pid][1:]
    after = [stamp - reading for reading, stamp in calls]
    before = [reading - stamp for (_, stamp), (reading, _)
              in zip(calls, calls[1:])]
    assert len(calls) > 100 and not trace.losses
    assert min(after + before) >= -LIMIT_NS, (min(after), min(before))

    # Only where time is instructions are the readings close enough to tell.
    if COUNTED and quick_clock:
        bursts = range(0, len(before) - 8, 8)
        assert all(min(after[i:i + 8]) + min(before[i:i + 8]) < LIMIT_NS
                   for i in bursts)


def test_at_a_steady_rate():
    check_stamps(lambda: time.sleep(2.5))


def set_rate(tick_us, ppm):
    """Through struct timex, as 64-bit words: modes, freq and tick."""
    timex = (ctypes.c_long * 26)()
    timex[0], timex[2], timex[11] = 0x4002, ppm << 16, tick_us
    assert ctypes.CDLL(None).adjtimex(timex) >= 0


def test_across_changes_of_rate():
    if not COUNTED:
        raise Skip("the bound is a share of a time that a host can stretch")

    def steer():
        for rate in (10000, 500), (10000, -500), (11000, 0), (9000, 0):
            set_rate(*rate)
            time.sleep(0.3)

    defer(set_rate, 10000, 0)
    check_stamps(steer)


def test_across_changes_of_clocksource():
    first = read(f"{CLOCKSOURCE}/current_clocksource")
    names = read(f"{CLOCKSOURCE}/available_clocksource").split()
    others = set(names) - {first}
    if not others:
        raise Skip("this machine has one clocksource")

    def change():
        for name in [*sorted(others), first]:
            write(f"{CLOCKSOURCE}/current_clocksource", name)
            equal(read(f"{CLOCKSOURCE}/current_clocksource"), name)
            time.sleep(0.3)

    defer(write, f"{CLOCKSOURCE}/current_clocksource", first)
    check_stamps(change, quick_clock=False)


def test_across_a_suspend():
    """The timekeeper sleeps for a second, but the firmware is not entered."""
    if not os.path.exists("/sys/power/pm_test") or \
            "deep" not in read("/sys/power/mem_sleep"):
        raise Skip("this needs PM_DEBUG, and suspend to RAM")
    load_module("ringside_pest")
    set_for_test("/sys/module/suspend/parameters/pm_test_delay", 1)
    write("/sys/power/mem_sleep", "deep")
    write("/sys/power/pm_test", "core")
    defer(write, "/sys/power/pm_test", "none")

    def suspend():
        with open("/dev/ringside_pest") as pest:
            fcntl.ioctl(pest, PEST_SPARE_VIRTIO, 1)
            write("/sys/power/state", "mem")
            fcntl.ioctl(pest, PEST_SPARE_VIRTIO, 0)

    check_stamps(suspend)


def test_no_run_comes_before_its_waking():
    need_cpus(2)
    here, there = sorted(os.sched_getaffinity(0))[:2]
    defer(os.sched_setaffinity, 0, os.sched_getaffinity(0))
    os.sched_setaffinity(0, {here})
    echo = spawn(f"taskset -c {there} cat", bufsize=0,
                 stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    recorder = Recorder("-e sched_switch,sched_waking")
    for _ in range(500):
        echo.stdin.write(b".")
        echo.stdout.read(1)

    asleep, woken, runs = False, False, 0
    for event in recorder.finish().events:
        if event.name == "sched_waking":
            woken |= event.fields["pid"] == echo.pid
        elif event.name == "sched_switch" and event.pid == echo.pid:
            asleep = event.fields["prev_state"] == 1
        elif event.fields.get("next_pid") == echo.pid:
            assert woken or not asleep, event
            runs += asleep
            woken &= not asleep
    assert runs > 50


main()
