#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Where a stack's names come from, and where they must not."""

import os
import shutil

from asking import report
from harness import (TESTS, equal, main, mount, set_for_test, sh, slow, spawn,
                     wait_until)
from recorder import Recorder, record
from stacks import PATHS, Profiles

WAITS = "-e sched_switch --off-cpu=10ms"


def copy(name, to="program"):
    shutil.copy(shutil.which(name), to)
    return os.path.abspath(to)


def build_id(path):
    return sh(f"readelf -n {path}").split("Build ID: ")[1].split()[0]


def own_frames(trace, path):
    return {frame for frame in Profiles(trace).frames() if frame.path == path}


def names(trace, path):
    return {frame.name for frame in own_frames(trace, path)}


def test_build_ids_and_offsets_of_a_stripped_program():
    path = copy("subject")
    start, size = (int(word, 16) for word in
                   sh(f"nm -S {path} | grep ' nap$'").split()[:2])
    sh(f"strip {path}")

    trace = record(f"{WAITS} -- {path} nap 20")
    frames = own_frames(trace, path)
    equal({(frame.name, frame.build_id) for frame in frames},
          {("", build_id(path))})
    assert any(0 <= frame.offset - start < size for frame in frames)
    equal(trace.summary["stacks_failed"], 0)


@slow
def test_separate_debug_files():
    mount("-t tmpfs none", "debug")
    os.makedirs("/usr/lib/debug", exist_ok=True)
    for form in "subject", "subject-no-id":
        path = copy(form)
        sh(f"objcopy --only-keep-debug {path} debug/{form} && strip {path} && "
           f"objcopy --add-gnu-debuglink=debug/{form} {path}")
        sh(f"mkdir -p .debug && cp debug/{form} .debug")
        assert "nap" in names(record(f"{WAITS} -- {path} nap 20"), path)

        copy("subject-other", f".debug/{form}")
        equal(names(record(f"{WAITS} -- {path} nap 20"), path), {""})

    path = copy("subject")
    folder = f"debug/.build-id/{build_id(path)[:2]}"
    sh(f"strip {path} && mkdir -p {folder} && "
       f"cp debug/subject {folder}/{build_id(path)[2:]}.debug")
    trace = record(f"{WAITS} -- unshare -m sh -c 'mount --bind debug "
                   f"/usr/lib/debug && exec {path} nap 1000'")
    assert "nap" in names(trace, path)


def test_inlined_functions_and_lines():
    """From a debug file that debuginfod's client has fetched."""
    path = copy("subject-lines")
    cache = f"cache/{build_id(path)}"
    sh(f"mkdir -p {cache} && objcopy --only-keep-debug {path} "
       f"{cache}/debuginfo && strip {path}")
    trace = record(f"-e sched_switch --only-command --profile -- {path} "
                   "cook 1000", f"DEBUGINFOD_CACHE_PATH={os.getcwd()}/cache")

    hottest, *others = report("--functions")["functions"]
    caller, = (each for each in others if each["function"] == "cook")
    source = sh(f"cat {TESTS}/subject.c").splitlines()
    equal((hottest["function"], os.path.basename(hottest["source"])),
          ("stir", "subject.c"))
    assert "i < 100000" in source[hottest["lines"][0]["line"] - 1]
    assert "stir();" in source[max(
        caller["lines"], key=lambda each: each["total"])["line"] - 1]
    assert caller["total"] >= hottest["self"] > 10 * caller["self"]
    trace.ask_importer("inlined", frames=f"""exists (
        select 1 from {PATHS} where path glob '* main cook stir *')""")


def test_code_that_is_only_in_memory():
    trace = record(f"{WAITS} -- subject from-memory 100")
    assert Profiles(trace).waited("main", "nap")

    moved = spawn("subject move 0 split 6000000")
    wait_until(lambda: "r-xp 00000000 00:00 0 \n" in
               open(f"/proc/{moved.pid}/maps").read())
    trace = record(f"-e sched_switch --profile -t 500ms -p {moved.pid}")
    assert Profiles(trace).sampled("main", "split", "spin_long")


def test_a_short_lived_program():
    recorder = Recorder(WAITS)
    with recorder.frozen():
        sh("subject nap 20; subject-static descend 1")
    profiles = Profiles(recorder.finish())
    equal({each.stack[0].path for each in profiles.waited("main", "nap")},
          {shutil.which("subject"), shutil.which("subject-static")})


@slow
def test_a_replaced_program_gets_no_names():
    for form in "subject", "subject-no-id":
        by_id = form == "subject" and "PREEMPT_RT" not in os.uname().version
        path = copy(form)
        recorder = Recorder("-e sched_switch --profile")
        with recorder.frozen():
            sh(f"{path} split 400; touch -r {path} time")
            copy("subject-other")
            sh(f"touch -r time {path}" if by_id
               else f"truncate -r {shutil.which(form)} {path}")
        trace = recorder.finish()
        equal({(frame.name, frame.build_id)
               for frame in own_frames(trace, path)},
              {("", build_id(shutil.which(form)) if by_id else "")})
        assert trace.summary["stacks_failed"]


def test_a_running_program_keeps_its_names_when_replaced():
    path = copy("subject")
    # So long that it never leaves its first spin_long().
    program = spawn(f"{path} split 6000000")
    wait_until(lambda: os.readlink(f"/proc/{program.pid}/exe") == path)
    os.rename(copy("subject-other", "new"), path)
    found = names(record("-e sched_switch --profile -t 1s"), path)
    equal(found & {"spin_long", "impostor"}, {"spin_long"})


def test_a_program_in_a_container():
    """Its files are on an overlay that only it has, and go when it does."""
    os.mkdir("root")
    trace = record(f"""{WAITS} -- unshare -mpf sh -c '
        mount -t tmpfs none root && cd root && mkdir low up work top &&
        mkdir low/tmp low/bin low/old &&
        cp {shutil.which("subject-static")} low/bin/inside &&
        mount -t overlay -o lowerdir=low,upperdir=up,workdir=work none top &&
        cd top && pivot_root . old && exec /bin/inside jit 2000'""")
    assert Profiles(trace).waited("JS:*tidy app.js:7", "nap")
    assert {"main", "jit"} <= names(trace, "/bin/inside")


def test_compiled_code():
    trace = record(f"{WAITS} -- subject jit 0")
    profiles = Profiles(trace)
    assert profiles.waited("jit", "JS:*tidy app.js:7", "nap")
    equal(names(trace, "/[jit]"), {"JS:*tidy app.js:7", "JS:*untidy"})
    lost, = profiles.waited("JS:*untidy", "nap")
    equal(lost.stack.names()[:2], ["[unwind failed]", "JS:*untidy"])
    equal(trace.summary["stacks_failed"],
          len(profiles.waited("[unwind failed]")))


def test_anothers_list_of_compiled_code_is_not_read():
    recorder = Recorder(WAITS)
    with recorder.frozen():
        sh("subject jit 0 & wait; chown nobody /tmp/perf-$!.map")
    trace = recorder.finish()
    assert Profiles(trace).waited("nap")
    equal(names(trace, "/[jit]"), set())


def test_hidden_kernel_addresses_stay_hidden():
    set_for_test("/proc/sys/kernel/kptr_restrict", 2)
    trace = record("-e sched_switch --heap kernel -- subject leak 4")
    equal({(frame.name, frame.offset)
           for frame in own_frames(trace, "/kernel")}, {("[unknown]", 0)})


def test_hidden_kernel_functions_stay_unnamed():
    set_for_test("/proc/sys/kernel/kptr_restrict", 2)
    trace = record("-e sched_switch,sched_blocked_reason -- "
                   "dd if=/dev/zero of=file count=4 oflag=sync status=none")
    reasons = trace.select("sched_blocked_reason")
    assert reasons
    equal({event.fields.get("caller", 0) for event in reasons}, {0})


def test_the_recorders_own_stacks_are_marked():
    trace = record("-e sched_switch --profile=2000 -- subject leak 4")
    ours = os.path.realpath(shutil.which("ringside"))
    assert "[ringside]" in {frame.name for frame in Profiles(trace).frames()}
    # The command is a copy of the recorder until its exec.
    assert not {"merge_read", "unwind"} & names(trace, ours)


main()
