#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""
usage: rehearsal.py COMMAND

A counting guest's clock leaps ahead whenever it waits for the host's files.
So what is to be recorded runs once before, and its files are kept in memory.
"""

import glob
import os
import re
import subprocess
import sys

# The kernel opens these itself, so strace does not show them.
INTERPRETERS = ["/bin/sh", "/usr/bin/python3", *glob.glob("/lib*/ld-linux*")]

_in_memory = set()


def _copy_to_memory(path):
    """The root is an overlay, which copies whatever is touched."""
    folder, name = os.path.split(path)
    if not name:
        return
    _copy_to_memory(folder)
    path = os.path.join(os.path.realpath(folder), name)
    if (path in _in_memory or not os.path.lexists(path)
            or re.match("/(dev|proc|run|scratch|sys)(/|$)", path)):
        return
    _in_memory.add(path)
    os.utime(path, follow_symlinks=False)
    if os.path.islink(path):
        _copy_to_memory(os.path.normpath(
            os.path.join(os.path.dirname(path), os.readlink(path))))


def rehearse(command):
    for path in INTERPRETERS:
        _copy_to_memory(path)
    subprocess.run(["strace", "-fzqq", "--seccomp-bpf", "-e", "openat,execve",
                    "-o", "/run/calls", "sh", "-c", command],
                   check=True, stdout=subprocess.DEVNULL)
    with open("/run/calls") as file:
        calls = file.read()
    for path, rest in re.findall(r'"(/[^"]*)"(.*)', calls):
        _copy_to_memory(os.path.normpath(path))
        # An overlay remembers a folder's list for as long as it is open.
        if "O_DIRECTORY" in rest and os.path.realpath(path) in _in_memory:
            os.listdir(os.open(path, os.O_RDONLY))


if __name__ == "__main__":
    rehearse(sys.argv[1])
