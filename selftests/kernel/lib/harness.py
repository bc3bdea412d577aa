# SPDX-License-Identifier: GPL-2.0-only
"""Runs a file's test_* functions as kselftests, each in an empty folder."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback

import ksft

BUILD = os.environ["RINGSIDE_BUILD"]
TESTS = os.environ["RINGSIDE_TESTS"]
os.environ["PATH"] = f"{BUILD}:{BUILD}/selftests/kernel:{os.environ['PATH']}"

IS_X86 = os.uname().machine == "x86_64"
KERNEL = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")
# "1" in the guest that counts instructions, "0" in the one that leaves the
# @counted tests to it, and unset on any other machine.
_COUNTING = os.environ.get("RINGSIDE_COUNTING")
COUNTING = _COUNTING == "1"

_cleanups = contextlib.ExitStack()


class Skip(Exception):
    pass


def counted(test):
    """
    Runs the test in the counting guest. That has one CPU, and its nanosecond
    is one instruction, so a busy host cannot stretch the times to be checked.
    """
    test.counted = True
    return test


def slow(test):
    """Leaves the test out of make test, for time. Other targets run it."""
    test.slow = True
    return test


def _is_counted(test):
    return hasattr(test, "counted")


def defer(function, *args):
    """Calls it when the test ends, however that is."""
    _cleanups.callback(function, *args)


def equal(actual, expected):
    assert actual == expected, f"{actual!r:.600}\nis not\n{expected!r:.600}"


def sh(command):
    return subprocess.check_output(command, shell=True, text=True).strip()


def spawn(command, **options):
    """Starts a shell's simple command, and kills it when the test ends."""
    process = subprocess.Popen("exec " + command, shell=True, **options)
    defer(process.wait)
    defer(process.kill)
    return process


def read(path):
    with open(path) as file:
        return file.read().strip()


def write(path, value):
    with open(path, "w") as file:
        file.write(str(value))


def set_for_test(path, value):
    defer(write, path, read(path))
    write(path, value)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def state(pid):
    """The letter that ps shows."""
    return read(f"/proc/{pid}/stat").rpartition(") ")[2][0]


def wchan(pid):
    """Where it waits, or "0". With ORC, older kernels say only the latter."""
    name = read(f"/proc/{pid}/wchan")
    if KERNEL < (5, 16) and state(pid) in "SD":
        stack = re.findall(r"\] (.*)\+", read(f"/proc/{pid}/stack"))
        return stack[0] if stack else name
    return name


def trace_quiet_log_lines():
    """Older kernels trace only what they print, as they print it."""
    if KERNEL < (5, 19):
        set_for_test("/proc/sys/kernel/printk", 8)
        set_for_test("/sys/module/printk/parameters/time", "N")


def boottime():
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME)


def need_cpus(count):
    if len(os.sched_getaffinity(0)) < count:
        raise Skip(f"this needs {count} CPUs")


def need_x86(reason):
    if not IS_X86:
        raise Skip(reason)


def insert_module(name, parameters=""):
    sh(f"insmod {BUILD}/selftests/kernel/{os.uname().release}/{name}.ko "
       + parameters)


def load_module(name):
    insert_module(name)
    defer(sh, f"rmmod {name}")


def mount(arguments, folder):
    os.mkdir(folder)
    sh(f"mount {arguments} {folder}")
    defer(sh, f"umount {os.path.abspath(folder)}")


def make_filesystem(kind, folder):
    """A real one on a loop device, mounted until the test ends."""
    options = {"ext4": "-F", "f2fs": "-f", "xfs": "-f -K", "btrfs": "-f -K"}
    if subprocess.call(["modprobe", "-a", "loop", kind]):
        raise Skip(f"this kernel lacks {kind}")
    sh(f"truncate -s 300M {folder}.img; "
       f"mkfs.{kind} -q {options[kind]} {folder}.img")
    mount(f"-o loop {folder}.img", folder)


def make_cgroup(name):
    """Returns its folder, which goes with its subtree when the test ends."""
    folder = f"/sys/fs/cgroup/{name}"
    os.mkdir(folder)
    defer(sh, f"[ ! -d {folder} ] || find {folder} -type d -delete")
    return folder


def _run(name, test):
    # The guest's own disk if there is one, since some tests want real I/O.
    folder = tempfile.mkdtemp(
        dir="/scratch" if os.path.ismount("/scratch") else "/var/tmp")
    os.chmod(folder, 0o777)
    os.chdir(folder)
    start = time.monotonic()
    try:
        with _cleanups:
            defer(shutil.rmtree, folder)
            if _is_counted(test) and not COUNTING:
                raise Skip("this needs a guest that counts instructions")
            test()
    except Skip as reason:
        ksft.print_msg(reason)
        ksft.test_result_skip(name)
    except Exception:
        for line in traceback.format_exc().splitlines():
            ksft.print_msg(line)
        ksft.test_result_fail(name)
    else:
        ksft.test_result_pass(f"{name} ({time.monotonic() - start:.0f} s)")


def main(needs_module=True):
    sys.stdout.reconfigure(line_buffering=True)
    status = needs_module and subprocess.call(f"{TESTS}/lib/module.sh")
    if status:
        sys.exit(status)

    tests = {name[len("test_"):]: test
             for name, test in vars(sys.modules["__main__"]).items()
             if name.startswith("test_")
             and os.environ.get("ONLY", "") in name
             and not (os.environ.get("SHARE") and hasattr(test, "slow"))
             and (_COUNTING is None or _is_counted(test) == COUNTING)}
    ksft.print_header()
    ksft.set_plan(len(tests))
    for name, test in tests.items():
        _run(name, test)
    ksft.finished()
