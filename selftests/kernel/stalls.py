#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Every verb ends, though a recorder is suspended or a file system stalls."""

import glob
import os
import signal
import subprocess
import time

import fuse
from harness import (defer, equal, main, make_cgroup, make_filesystem, read,
                     sh, slow, spawn, wait_until, write)
from pftrace import Trace
from recorder import Recorder, recordings, ringside, wait_until_live

QUICK = "-b 64K -e cpu_idle"


def start(arguments):
    return spawn(f"ringside {arguments}", stdout=subprocess.DEVNULL,
                 stderr=subprocess.PIPE, text=True)


def assert_ends(process, status, words):
    """Which takes its standard error to be closed as well."""
    text = process.communicate(timeout=90)[1]
    equal((process.returncode, text), (status, text))
    assert words in text, text


def test_a_suspended_recorder():
    recorder = Recorder(f"--flight 1s {QUICK}")
    equal(recordings()[0]["suspended"], False)
    cgroup = make_cgroup("icebox")
    write(f"{cgroup}/cgroup.procs", recorder.process.pid)
    write(f"{cgroup}/cgroup.freeze", 1)
    wait_until(lambda: "frozen 1" in read(f"{cgroup}/cgroup.events"))
    assert_ends(start("snapshot"), 1, f"thaw {cgroup}")
    write(f"{cgroup}/cgroup.freeze", 0)
    write("/sys/fs/cgroup/cgroup.procs", recorder.process.pid)

    with recorder.frozen():
        advice = f"kill -CONT {recorder.process.pid}"
        equal(recordings()[0]["suspended"], True)
        assert advice in sh("ringside status")
        assert_ends(start("snapshot -o mine"), 1, advice)
        assert_ends(start("stop"), 1, advice)
    assert_ends(recorder.process, 0, "no snapshot was asked for")
    equal(os.listdir(), ["summary.json"])


def test_a_stuck_recorder():
    """Its standard error is a pipe that is full."""
    ours, theirs = os.pipe2(os.O_NONBLOCK)
    defer(os.close, ours)
    os.write(theirs, bytes(1 << 24))
    os.set_blocking(theirs, True)
    process = spawn(f"ringside record {QUICK}", stderr=theirs)
    os.close(theirs)
    wait_until_live(process.pid)
    assert_ends(start("stop"), 1, "the recorder is stuck")


def test_stop_waits_for_a_recorder_that_is_only_slow():
    process = spawn("ringside record -e @syscalls -o -",
                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    wait_until_live(process.pid)
    sh("workload syscalls 15000")
    stop = start("stop")
    for _ in range(14):
        process.stdout.read(16 << 10)
        time.sleep(0.5)
    equal(stop.poll(), None)
    process.stdout.read()
    assert_ends(stop, 0, "recorded")


def test_a_suspended_caller_holds_nobody_up():
    recorder = Recorder(f"--flight 1s --after 1s {QUICK}")
    descriptors = f"/proc/{recorder.process.pid}/fd"
    before = len(os.listdir(descriptors))
    caller = start("snapshot")
    wait_until(lambda: len(os.listdir(descriptors)) > before)
    caller.send_signal(signal.SIGSTOP)
    equal(ringside("stop").returncode, 0)
    caller.send_signal(signal.SIGCONT)
    caller.wait()


@slow
def test_a_snapshot_outlasts_a_stall():
    make_filesystem("ext4", "disk")
    flight = start(f"record {QUICK} -o disk/flight --flight 1s")
    wait_until_live(flight.pid)

    sh("fsfreeze -f disk")
    try:
        assert_ends(start("snapshot"), 1, "follows if it recovers")
    finally:
        sh("fsfreeze -u disk")
    flight.terminate()
    assert_ends(flight, 0, "waiting for")
    equal(len(glob.glob("disk/flight.0001")), 1)


@slow
def test_a_frozen_file_system():
    make_filesystem("ext4", "disk")
    plain = start(f"record {QUICK} -o disk/plain --json=disk/json")
    split = start(f"record {QUICK} -o disk/split --split 200ms --name split")
    flight = start(f"record {QUICK} -o disk/flight --flight 1s --name flight")
    for each in plain, split, flight:
        wait_until_live(each.pid)
    partial, = glob.glob("disk/plain.*.partial")
    wait_until(lambda: os.path.getsize(partial))

    sh("fsfreeze -f disk")
    try:
        late = start(f"record {QUICK} -o disk/late")
        caller = start("snapshot flight -o disk/mine")
        flight.send_signal(signal.SIGUSR1)
        plain.terminate()
        stops = [start("stop split"), start("stop flight")]

        assert "waiting for disk/late" in late.stderr.readline()
        late.send_signal(signal.SIGINT)
        assert_ends(late, 1, "gave up on disk/late")
        caller.terminate()
        assert_ends(caller, -signal.SIGTERM, "")
        assert_ends(plain, 1, f"{partial} takes no more")
        for each in split, flight, *stops:
            assert_ends(each, 1, "gave up")
        equal(recordings(), [])
    finally:
        sh("fsfreeze -u disk")
        wait_until(lambda: "/disk" not in sh("ls -l /proc/*/fd 2>&- || :"))
    assert Trace(partial).packets


@slow
def test_a_fuse_server_that_stops_answering():
    cases = []
    for step, status, words, arguments in (
            ("CREATE", 1, "gave up", "-t 1ms"),
            ("WRITE", 1, "gave up", "-t 1ms"),
            ("FSYNC", 1, "gave up", "-t 1ms"),
            ("RENAME", 1, "gave up", "-t 1ms"),
            ("FLUSH", 1, "gave up", "-t 1ms"),
            ("UNLINK", 127, "./missing", "-- ./missing")):
        server = fuse.Server(step)
        server.ignore(getattr(fuse, step))
        process = start(f"record {QUICK} -o {step}/trace {arguments}")
        wait_until(lambda: server.taken.value)
        process.terminate()
        cases.append((process, status, words))
    for case in cases:
        assert_ends(*case)
    equal(recordings(), [])


main()
