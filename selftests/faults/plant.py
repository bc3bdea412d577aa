# SPDX-License-Identifier: GPL-2.0-only
"""
usage: plant.py DIR CACHE KERNEL WORD [MAKE_ARGUMENT...]

Plants each fault with WORD in its name in DIR/tree, a copy of the sources, and
keeps what that builds in DIR/FAULT. Then the fault's test must fail with that
build, and pass with the sound one.
"""

import pathlib
import re
import shutil
import subprocess
import sys

from faults import FAULTS

DIR, CACHE = (pathlib.Path(path).resolve() for path in sys.argv[1:3])
KERNEL, WORD, *MAKE_ARGUMENTS = sys.argv[3:]
TREE, LOGS = DIR / "tree", DIR / "logs"
SOURCES = "Makefile", "dkms.conf", "kmod", "protos", "selftests", "user"


def make(target):
    """Returns whether it worked."""
    return not subprocess.call(
        ["make", "-s", "-C", TREE, "BUILD=build", f"CACHE={CACHE}",
         f"KDIR={CACHE}/{KERNEL}/headers", *MAKE_ARGUMENTS, target],
        stdout=subprocess.DEVNULL, close_fds=False)


def copy_sources():
    """A file gets a new time only if it changes, so make does the least."""
    TREE.mkdir(parents=True, exist_ok=True)
    subprocess.run(["rsync", "-rlpc", "--delete", *SOURCES, TREE], check=True)


def keep_build(name):
    folder = DIR / name
    shutil.rmtree(folder, ignore_errors=True)
    release = (CACHE / KERNEL / "release").read_text().strip()
    (folder / "kmod" / release).mkdir(parents=True)
    for file in "ringside", f"kmod/{release}/ringside.ko":
        shutil.copy(TREE / "build" / file, folder / file)
    for link in "selftests", "libringside-heap.so":
        (folder / link).symlink_to(TREE / "build" / link)


def plant(fault):
    """Returns why it could not be built, or None."""
    path = TREE / fault.path
    sound = path.read_text() if path.exists() else ""
    if sound.count(fault.old) != 1:
        return f"{fault.path} does not have {fault.old!r} just once"

    path.write_text(sound.replace(fault.old, fault.new))
    try:
        if not make("all"):
            return "it does not compile"
        keep_build(fault.name)
    finally:
        path.write_text(sound)
    return None


def is_counted(fault):
    text = (TREE / "selftests/kernel" / fault.program).read_text()
    return f"@counted\ndef test_{fault.test}(" in text


def log_of(build, fault):
    return f"{build}.{fault.program}.{fault.test}.tap"


def run_guest(faults, counting):
    """One boot, with a fresh module for each test."""
    commands = {
        log_of(build, fault): (
            f"rmmod ringside 2>&-; RINGSIDE_COUNTING={counting:d} "
            f"RINGSIDE_KEEP=$(mktemp -d) ONLY={fault.test} make -s -C "
            f"{TREE}/selftests run_tests PREBUILT=1 BUILD={DIR / build} "
            f"CACHE={CACHE} TESTS={fault.program}")
        for fault in faults for build in ("sound", fault.name)}
    return subprocess.call(
        ["env", *["ICOUNT=1", "CPUS=1"] * counting, "selftests/vm/run.sh",
         CACHE / KERNEL, LOGS,
         "".join(f"{command} >/out/{log} 2>&1\n"
                 for log, command in commands.items())])


def judge(fault):
    """Returns why the fault does not count as noticed, or None."""
    def has(build, pattern):
        log = LOGS / log_of(build, fault)
        return log.exists() and re.search(pattern, log.read_text(), re.M)

    test = f"{fault.program}: {fault.test}"
    if not has("sound", rf"^# ok \d+ {fault.test} \("):
        return f"{test} does not pass even without it; see {LOGS}"
    if not has(fault.name, rf"^# not ok \d+ {fault.test} "):
        return f"{test} does not fail; see {LOGS}"
    if not has(fault.name, "AssertionError"):
        return f"{test} fails, but not in a check; see {LOGS}"
    return None


def main():
    copy_sources()
    shutil.rmtree(LOGS, ignore_errors=True)
    if not make(f"kselftests-{KERNEL}"):
        sys.exit("the sound sources do not build")
    keep_build("sound")

    problems = {fault: plant(fault) for fault in FAULTS if WORD in fault.name}
    planted = [fault for fault, problem in problems.items() if not problem]
    status = 0
    for counting in False, True:
        faults = [each for each in planted if is_counted(each) == counting]
        if faults:
            status |= run_guest(faults, counting)

    for fault, problem in problems.items():
        problem = problem or judge(fault)
        print(f"not ok {fault.name}: {problem}" if problem
              else f"ok {fault.name}: {fault.test} notices")
    return status


sys.exit(main())
