#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The manual's commands, as they are printed, on stand-ins for a workload."""

import os
import re

from harness import (TESTS, equal, main, make_cgroup, read, sh, spawn,
                     write)
from recorder import Recorder, recordings

DOCS = f"{TESTS}/../../docs"
# What a section's commands must print, by a word of its heading.
ANSWERS = {
    "Read": "0 lost", "closer": "sched_switch", "build": "Critical path",
    "service": "perl[", "rare": "trigger", "leaks": "malloc",
    "system calls": "openat(AT_FDCWD", "this function": " requests: least",
    "kernel function": "begin ksys_sync",
    "phases": "cache is warm", "CI": "true",
}


def follow(page):
    write("Makefile", "all:\n\tcp /bin/sleep cc1; ./cc1 1; sync\n")
    write("server", "#!/bin/sh\nseq 50000 | sort -r >/dev/null; sleep 0.1\n")
    os.chmod("server", 0o755)

    for section in read(f"{DOCS}/{page}").split("\n## ")[1:]:
        heading = section.splitlines()[0]
        script = "\n".join(re.findall(r"^    (.*)", section, re.M))
        script = script.replace("sudo ", "").replace("-t 30s", "-t 1s")
        output = sh(f"set -e\n{script}")
        for word, answer in ANSWERS.items():
            assert word not in heading or answer in output, (heading, output)


def test_getting_started():
    follow("start.md")


def test_recipes():
    procs = make_cgroup("postgresql.service") + "/cgroup.procs"
    spawn(f"perl -e 'open F, q(>{procs}); syswrite F, $$; "
          "select undef, undef, undef, 0.1 while 1'")
    follow("recipes.md")
    assert read("cpu.folded") and read("waits.folded")
    assert os.path.getsize("hour.0001.pftrace")


def test_the_netlink_example():
    recorder = Recorder("-e cpu_idle")
    write("example.py", read(f"{DOCS}/abi.md").split("```")[1][len("python"):])
    equal(sh(f"cd {DOCS}/.. && /usr/bin/python3 {os.getcwd()}/example.py"),
          f"{recordings()[0]['id']} 0")
    recorder.end()


main()
