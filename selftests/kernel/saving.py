#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""No file is lost: to another recorder, to a power cut or to a spelling."""

import fcntl
import glob
import json
import os
import signal
import struct
import subprocess

from harness import (equal, main, make_filesystem, read, sh, spawn,
                     wait_until, write)
from pftrace import Trace
from recorder import ringside, wait_until_live

QUICK = "-b 64K -e cpu_idle"
EXT4_IOC_SHUTDOWN = 0x8004587d
NO_LOG_FLUSH = 2


def assert_whole(path):
    assert Trace(path).packets[-1].trace_stats.final_flush_outcome == 1, path


def start(arguments):
    process = spawn(f"ringside record --json {QUICK} {arguments}",
                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    wait_until_live(process.pid)
    return process


def end(*processes):
    for process in processes:
        process.send_signal(signal.SIGINT)
    summaries = [json.load(process.stdout) for process in processes]
    equal([process.wait() for process in processes], [0] * len(processes))
    return summaries


def test_two_plain_recorders_and_the_file_before():
    write("ringside.pftrace", "earlier")
    summaries = end(start(""), start(""))
    equal({each["file"] for each in summaries},
          {"ringside.pftrace", "ringside-2.pftrace"})
    for each in summaries:
        equal(os.path.getsize(each["file"]), each["bytes"])
    equal(read("ringside.pftrace.old"), "earlier")
    equal(len(os.listdir()), 3)


def test_recorders_share_a_series():
    recorders = [start("--flight 1s --trigger mark:now --keep 1"),
                 start("--flight 1s --trigger mark:now --keep 1"),
                 start("--split 100ms")]
    sh("ringside mark now")
    wait_until(lambda: len(glob.glob("*.pftrace")) > 4)
    summaries = end(*recorders)

    equal([len(each["files"]) for each in summaries[:2]], [1, 1])
    equal(sorted(name for each in summaries
                 for name in map(os.path.basename, each["files"])),
          sorted(os.listdir()))
    for each in summaries:
        equal(sum(map(os.path.getsize, each["files"])), each["bytes"])
    equal(ringside("report ringside.0001.pftrace").returncode, 0)


def test_a_power_cut():
    make_filesystem("ext4", "disk")
    flight = start("--flight 1s --keep 1 -o disk/f")
    for arguments in "", "", "-o disk/mine":
        equal(ringside(f"snapshot {arguments}").returncode, 0)
    end(flight)
    equal(ringside(f"record {QUICK} -t 1ms -o disk/plain "
                   "--json=disk/json").returncode, 0)

    folder = os.open("disk", os.O_RDONLY)
    fcntl.ioctl(folder, EXT4_IOC_SHUTDOWN, struct.pack("I", NO_LOG_FLUSH))
    os.close(folder)
    sh("umount disk; mount -o loop disk.img disk")

    for name in "f.0002", "mine", "plain":
        assert_whole(f"disk/{name}")
    assert json.loads(read("disk/json"))["ok"]


def test_a_link_that_a_stranger_planted():
    sh("mkdir -m 1777 shared")
    write("precious", "kept")
    for target in "precious", "absent":
        os.symlink(f"../{target}", f"shared/{target}")
        os.lchown(f"shared/{target}", 1000, 1000)
        os.symlink(f"shared/{target}", f"via-{target}")
        for name in f"shared/{target}", f"via-{target}":
            for option in "-o ", "-o /dev/null --json=":
                done = ringside(f"record {QUICK} -t 1ms {option}{name}")
                equal(done.returncode, 1)
                assert "Permission denied" in done.stderr, done.stderr
    equal(read("precious"), "kept")
    assert not os.path.exists("absent")

    os.symlink("../mine", "shared/mine")
    sh(f"ringside record {QUICK} -t 1ms -o shared/mine 2>&1")
    assert_whole("mine")


def test_standard_output_by_other_names():
    record = f"ringside record {QUICK}"
    sh(f"{record} -o /dev/stdout -- echo hello 2>said | cat >piped")
    assert read("said").startswith("hello\n")
    assert_whole("piped")

    write("log", "before\n")
    sh(f"{record} -t 1ms -o /dev/fd/3 --json=/dev/stdout 2>&- 3>third >>log")
    before, summary = read("log").splitlines()
    equal((before, json.loads(summary)["bytes"]),
          ("before", os.path.getsize("third")))

    flight = start("--flight 1s")
    sh("exec 3>gone 2>&-; rm gone; ringside snapshot -o /proc/self/fd/1 >&3; "
       "cat /dev/fd/3 >snapshot")
    end(flight)
    assert_whole("snapshot")
    equal(sorted(os.listdir()), ["log", "piped", "said", "snapshot", "third"])


main()
