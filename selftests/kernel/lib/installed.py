# SPDX-License-Identifier: GPL-2.0-only
"""A module that modprobe can find, and what the doctor says of it."""

import json
import os
import shutil
import subprocess

from harness import BUILD, TESTS, defer, equal, sh

RELEASE = os.uname().release
MODULES = f"/lib/modules/{RELEASE}"
NOBODY = 65534
AS_NOBODY = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups"


def unload():
    """Until the test loads it, or ends."""
    sh("rmmod ringside")
    defer(sh, f"{TESTS}/lib/module.sh")


def empty_modules(headers=True):
    """Hides the kernel's modules, which also keeps depmod quick."""
    sh(f"mount -t tmpfs -o mode=755 modules {MODULES}")
    defer(sh, f"umount {MODULES}")
    if headers:
        os.makedirs(f"{MODULES}/build/include")


def install(change=lambda module: module):
    with open(f"{BUILD}/kmod/{RELEASE}/ringside.ko", "rb") as built, \
            open(f"{MODULES}/ringside.ko", "wb") as copy:
        copy.write(change(built.read()))
    sh("depmod 2>/dev/null")


def run(arguments, prefix=""):
    """With a copy of ringside that anyone can reach."""
    if not os.path.exists("ringside"):
        shutil.copy(shutil.which("ringside"), ".")
    return subprocess.run(f"{prefix} ./ringside {arguments}", shell=True,
                          capture_output=True, text=True, timeout=120,
                          start_new_session=True)


def fails(arguments, words, prefix=""):
    """In one line, which has @words and points to the doctor."""
    result = run(arguments, prefix)
    equal((result.returncode, result.stderr.count("\n")), (1, 1))
    assert words in result.stderr, result.stderr
    assert "'ringside doctor'" in result.stderr, result.stderr


def doctor(prefix=""):
    """The checks that found something, by their cause."""
    result = run("doctor --json", prefix)
    answer = json.loads(result.stdout)
    found = {each["cause"]: each for each in answer["checks"] if each["cause"]}
    ok = all(each["status"] == "warning" for each in found.values())
    equal((answer["ok"], result.returncode), (ok, int(not ok)))
    return found


def statuses(found):
    return {cause: each["status"] for cause, each in found.items()}
