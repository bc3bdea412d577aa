#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Paths follow the mounts, at a cost that grows no faster than they do."""

import ctypes
import os
import re
import time

from harness import equal, main, read, wait_until, wchan
from recorder import Recorder

FSYNCS = "-e ringside/fsync"
CLONE_NEWNS, MS_MOVE, MS_PRIVATE_TREE = 0x20000, 0x2000, 0x44000
libc = ctypes.CDLL(None)


def unshare():
    assert not libc.unshare(CLONE_NEWNS)
    assert not libc.mount(None, b"/", None, MS_PRIVATE_TREE, None)


def mount(folder):
    os.makedirs(folder, exist_ok=True)
    assert not libc.mount(b"none", folder.encode(), b"tmpfs", 0, None)


def unmount(folder):
    assert not libc.umount(folder.encode())


def sync(folder):
    with open(f"{folder}/file", "w") as file:
        os.fsync(file)


def wait_for_a_pass(recorder):
    """It has been woken for the new file system, and now sleeps again."""
    wait_until(lambda: "poll" in wchan(recorder.process.pid))


def settle(recorder):
    """Even if it was not woken, as it makes a pass each second."""
    time.sleep(1.1)
    wait_for_a_pass(recorder)


def bytes_read(recorder):
    return int(re.search(r"rchar: (\d+)",
                         read(f"/proc/{recorder.process.pid}/io"))[1])


def assert_synced(recorder, folders):
    equal([each.notes["path"] for each in recorder.finish().slices("fsync")],
          [os.path.abspath(f"{folder}/file") for folder in folders])


def cost(count, during):
    """The bytes that the recorder reads to name a file in each of so many."""
    folders = [f"{number:04}" for number in range(count)]
    for folder in [] if during else folders:
        mount(folder)
    recorder = Recorder(FSYNCS)
    before = bytes_read(recorder)
    for folder in folders:
        if during:
            mount(folder)
        sync(folder)
        wait_for_a_pass(recorder)
    spent = bytes_read(recorder) - before
    assert_synced(recorder, folders)
    for folder in folders:
        unmount(folder)
    return spent


def test_mounts_from_before_are_not_read_again():
    assert cost(100, during=False) < len(read("/proc/self/mountinfo"))


def test_four_times_the_mounts_cost_four_times_as_much():
    few, many = cost(100, during=True), cost(400, during=True)
    assert many < 5 * few, (few, many)


def test_a_number_that_is_reused_here_and_in_another_namespace():
    recorder = Recorder(FSYNCS)
    for folder in "first", "second":
        mount(folder)
        sync(folder)
        settle(recorder)
        unmount(folder)

    if not (child := os.fork()):
        unshare()
        mount("third")
        sync("third")
        settle(recorder)
        os._exit(0)
    os.waitpid(child, 0)
    assert_synced(recorder, ["first", "second", "third"])


def test_a_moved_mount():
    mount("old")
    os.mkdir("new")
    recorder = Recorder(FSYNCS)
    sync("old")
    settle(recorder)
    assert not libc.mount(b"old", b"new", None, MS_MOVE, None)
    sync("new")
    assert_synced(recorder, ["old", "new"])
    unmount("new")


unshare()
main()
