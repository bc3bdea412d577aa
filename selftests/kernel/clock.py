#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Records carry the boot clock, read directly or from the cycle counter."""

import ctypes
import fcntl
import os
import subprocess
import time

from harness import (Skip, counted, defer, equal, load_module, main, need_cpus,
                     read, set_for_test, spawn, state, wait_until, write)
from recorder import Recorder

CLOCKSOURCE = "/sys/devices/system/clocksource/clocksource0"
LIMIT_NS = 1000
PEST_SPARE_VIRTIO = 0x5005


def check_stamps(disturb, limit_ns=LIMIT_NS):
    """
    On every CPU, each call lies between a program's own readings of the clock.
    Returns, for the last CPU, how far after the one and before the other.
    """
    recorder = Recorder("-e sys_enter --exclude sys_exit --syscalls getppid")
    programs = [spawn(f"taskset -c {cpu} stamps", stdin=subprocess.PIPE)
                for cpu in os.sched_getaffinity(0)]
    for program in programs:
        wait_until(lambda: read(f"/proc/{program.pid}/comm") == "stamps"
                   and state(program.pid) == "S")
    time.sleep(0.3)
    disturb()
    time.sleep(0.3)
    for program in programs:
        program.communicate()

    trace = recorder.finish()
    for program in programs:
        # The first is that of the shell which starts the program.
        calls = [(event.fields["args"][0], event.time)
                 for event in trace.select("sys_enter")
                 if event.pid == program.pid][1:]
        after = [stamp - reading for reading, stamp in calls]
        before = [reading - stamp for (_, stamp), (reading, _)
                  in zip(calls, calls[1:])]
        assert len(calls) > 100 and not trace.losses
        assert min(after + before) >= -limit_ns, (min(after), min(before))
    return after, before


def assert_close(after, before):
    """In each burst, the readings were close enough to show an error."""
    assert all(min(after[i:i + 8]) + min(before[i:i + 8]) < LIMIT_NS
               for i in range(0, len(before) - 8, 8))


def test_on_every_cpu():
    check_stamps(lambda: time.sleep(0.5), limit_ns=0)


@counted
def test_at_a_steady_rate():
    assert_close(*check_stamps(lambda: time.sleep(2.5), limit_ns=0))


def set_rate(tick_us, ppm):
    """Through struct timex, as 64-bit words: modes, freq and tick."""
    timex = (ctypes.c_long * 26)()
    timex[0], timex[2], timex[11] = 0x4002, ppm << 16, tick_us
    assert ctypes.CDLL(None).adjtimex(timex) >= 0


@counted
def test_across_changes_of_rate():
    def steer():
        for rate in (10000, 500), (10000, -500), (11000, 0), (9000, 0):
            set_rate(*rate)
            time.sleep(0.3)

    defer(set_rate, 10000, 0)
    assert_close(*check_stamps(steer))


def change_clocksources():
    """Returns a function that tries each one."""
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
    return change


def test_every_cpu_across_changes_of_clocksource():
    check_stamps(change_clocksources())


@counted
def test_across_changes_of_clocksource():
    check_stamps(change_clocksources())


def prepare_suspend():
    """
    Returns a function that suspends. The timekeeper sleeps for a second, but
    the firmware is not entered.
    """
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

    return suspend


def test_every_cpu_across_a_suspend():
    check_stamps(prepare_suspend())


@counted
def test_across_a_suspend():
    assert_close(*check_stamps(prepare_suspend()))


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
