#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""A file system that does not answer costs its own names, and nothing else."""

import os
import shutil

import fuse
from harness import defer, equal, main, sh, slow, spawn, wait_until
from recorder import Recorder, record, recordings
from stacks import Profiles

WAITS = "-e sched_switch --off-cpu=10ms"
SUBJECT = shutil.which("subject")


def helpers():
    """With any thread that has not exited."""
    return {line.split()[0] for line in
            sh("ps -L -C ringside-fetch -o pid=,stat= || :").splitlines()
            if "Z" not in line}


def names(trace, path):
    return {frame.name for frame in Profiles(trace).frames()
            if frame.path == os.path.abspath(path)}


def assert_unread(trace, count):
    warning, = trace.summary["warnings"]
    assert warning.startswith(
        f"{count} of the programs' files could not be read in time"), warning


def test_only_a_profile_has_a_helper():
    recorder = Recorder("-e sched_switch")
    equal(helpers(), set())
    recorder.end()

    recorder = Recorder(WAITS)
    equal(len(helpers()), 1)
    recorder.process.kill()
    wait_until(lambda: not helpers())


@slow
def test_a_stopped_server():
    server = fuse.Server("mount", SUBJECT)
    program = spawn("mount/program split 6000000")
    # Or its exit would wait for the server.
    defer(server.end)
    wait_until(lambda: int(sh(f"cut -d' ' -f14 /proc/{program.pid}/stat")) > 9)
    server.stop()

    trace = record("-e sched_switch --profile -t 1s")
    equal(names(trace, "mount/program"), {""})
    assert_unread(trace, 1)
    wait_until(lambda: not helpers())


def stall_at(opcode):
    """The helper cannot even be killed, but the recorder ends all the same."""
    server = fuse.Server("mount", SUBJECT)
    recorder = Recorder(WAITS)
    with recorder.frozen():
        sh("for name in a b c; do mount/$name nap 20; done; subject nap 20")
        server.ignore(opcode)
    trace = recorder.finish()

    equal(recordings(), [])
    equal([names(trace, f"mount/{name}") for name in "abc"], [{""}] * 3)
    assert "nap" in names(trace, SUBJECT)
    assert_unread(trace, 3)
    equal(server.taken.value, 1)
    server.end()
    wait_until(lambda: not helpers())


@slow
def test_a_lookup_that_is_never_answered():
    stall_at(fuse.LOOKUP)


@slow
def test_a_read_that_is_never_answered():
    stall_at(fuse.READ)


@slow
def test_a_close_that_is_never_answered():
    stall_at(fuse.FLUSH)


def test_a_list_of_compiled_code_that_links_to_a_stalled_server():
    server = fuse.Server("mount", SUBJECT)
    recorder = Recorder(WAITS)
    with recorder.frozen():
        sh("subject jit 0 & wait; ln -sf $PWD/mount/list /tmp/perf-$!.map")
        shutil.copy(shutil.which("subject-static"), "later")
        sh("./later nap 20")
        server.stop()
    trace = recorder.finish()

    equal(names(trace, "/[jit]"), set())
    assert "nap" in names(trace, "later")
    assert_unread(trace, 1)


@slow
def test_a_slow_server_is_waited_for():
    server = fuse.Server("mount", SUBJECT)
    recorder = Recorder(WAITS)
    with recorder.frozen():
        sh("mount/program nap 20")
        server.delay.value = 0.7
    trace = recorder.finish()

    assert "nap" in names(trace, "mount/program")
    equal(trace.summary["warnings"], [])


main()
