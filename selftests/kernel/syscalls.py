#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Decoded system calls: the hard cases, and beside the real strace."""

import collections
import glob
import json
import os
import re

from asking import report
from calls import assert_has, lines
from harness import (counted, equal, main, make_cgroup, need_x86, read, sh,
                     slow, spawn, wait_until, wchan, write)
from pftrace import Trace
from recorder import Recorder, record, ringside

QUIET = "-e sched_switch --only-command"
FORMATS = "/sys/kernel/tracing/events/syscalls"
# tracefs names a call by the kernel's function.
KERNELS_NAMES = dict(newstat="stat", newlstat="lstat", newfstat="fstat",
                     newuname="uname", umount="umount2", sendfile64="sendfile",
                     fadvise64_64="fadvise64", arm64_personality="personality")
NUMBERS = """int unsigned long size offset split_offset mode constants signal
    fd dirfd open_mode protocol option""".split()
ANYTHING = "hex fcntl_argument futex_rest pointer".split()


def slice_where(name, **args):
    return "exists (select 1 from slice where name = '%s' and %s)" % (
        name, " and ".join(f"extract_arg(arg_set_id, 'debug.{key}') = {it!r}"
                           for key, it in args.items()))


def test_paths_files_and_addresses():
    trace = record(f"{QUIET} --syscalls all -- caller paths buffers refused")
    found, here = lines(), os.getcwd()
    assert_has(
        found, 'execve("*/caller", ["caller", "paths", *], 0x*) = 0',
        'openat(AT_FDCWD, "/etc/x.conf", O_RDONLY) = -1 ENOENT',
        'openat(AT_FDCWD, "/not/yet/mapped", O_RDONLY) = -1 ENOENT',
        'openat(AT_FDCWD, "xxxx*"..., O_RDONLY) = -1 ENAMETOOLONG',
        "openat(AT_FDCWD, 0x8 /* unreadable */, O_RDONLY) = -1 EFAULT",
        r'openat(AT_FDCWD, "a\"\033[2J\n\377", O_WRONLY|O_CREAT|O_CLOEXEC, '
        f"0640) = 4<{here}/a*>",
        "pipe2([6, 7], 0) = 0", "write(7<pipe:[*]>, 0x*, 11) = 11",
        "connect(5<UDP*>, {AF_INET, 127.0.0.1:9}, 16) = 0",
        "sendto(5<UDP:[127.0.0.1:*->127.0.0.1:9]>, 0x*, 11, 0, NULL, 0) = 11",
        'chdir("/forbidden") = -1 EPERM*', "exit_group(0) = ?")
    assert all(line.isprintable() for line in found)
    assert found[0].startswith("execve("), found[0]
    with open(trace.path, "rb") as file:
        assert b"in-a-buffer" not in file.read()
    trace.ask_importer(
        "calls", has_arguments=slice_where(
            "openat", path="/etc/x.conf", flags="O_RDONLY", error="ENOENT",
            result=-2),
        all_there=f"""(select count(*) from slice where category = 'syscall')
            = {len(found)}""")

    sh("ringside cut --redact -o redacted 2>&-")
    with open("redacted", "rb") as file:
        assert not re.search(rb"x\.conf|forbidden|O_RDONLY", file.read())
    equal(report("--syscalls", "redacted")["syscalls"],
          report("--syscalls")["syscalls"])
    Trace("redacted").ask_importer("calls_redacted",
                                   kept=slice_where("openat", error="ENOENT"))


def test_restarts_and_an_exec_by_a_thread():
    trace = record(f"{QUIET} --syscalls read,clock_nanosleep,pause,%process "
                   "-- caller restarts thread-exec")
    found = lines()
    assert_has(found, "read(3<pipe:[*]>, 0x*, 1) = ? ERESTARTSYS",
               "read(3<pipe:[*]>, 0x*, 1) = 1",
               "clock_nanosleep(*{tv_sec=1, *) = ? ERESTART_RESTARTBLOCK",
               "restart_syscall(<... resuming clock_nanosleep ...>) = 0",
               'execve("/bin/true", ["renamed"], 0x*) = 0',
               "exit_group(0) = ?")
    assert not [line for line in found if line.startswith("mmap")]
    trace.ask_importer("restarts", execed=slice_where(
        "execve", path="/bin/true", result=0))


def test_32_bit_calls():
    need_x86("the program makes i386's calls")
    record(f"{QUIET} --syscalls %file,%network,pread64 -- caller narrow")
    assert_has(lines(),
               'open("/dev/zero", O_RDONLY|O_CLOEXEC) = 3</dev/zero>',
               f"pread64(3</dev/zero>, 0x*, 3, {2**32 + 5}) = 3",
               "socket(AF_INET, SOCK_DGRAM, IPPROTO_IP) = 4<UDP*>")


def test_a_call_that_outlasts_a_snapshot():
    recorder = Recorder("--flight 1m -b 256K -e sched_switch "
                        "--syscalls openat")
    os.mkfifo("silent")
    stuck = spawn("cat silent")
    wait_until(lambda: wchan(stuck.pid) == "wait_for_partner")
    path = sh("ringside snapshot 2>&-")
    recorder.end()
    equal(lines(f"-e openat -p {stuck.pid}", path)[-1],
          'openat(AT_FDCWD, "silent", O_RDONLY) = ?')
    Trace(path).ask_importer("hung", open="""exists (
        select 1 from slice where name = 'openat' and dur = -1)""")


def test_a_loss_pairs_no_call_with_anothers_result():
    recorder = Recorder("-b 32K -e cpu_idle --syscalls getppid,chdir")
    for _ in range(2):
        with recorder.frozen():
            sh("workload syscalls 2000")
    summary = recorder.end()
    calls = report("--syscalls 2>&-")["total"]
    assert summary["lost"] and calls["count"] + summary["lost"] >= 4000
    equal(calls["errors"], 0)
    assert calls["worst_ns"] < 1e9, calls


def test_the_table_agrees_with_tracefs():
    table = {call["name"]: call["arguments"] for call in
             json.loads(sh("ringside list %all --json"))["syscalls"]}
    wrong, paths = [], glob.glob(f"{FORMATS}/sys_enter_*/format")
    for path in paths:
        name = path.split("/")[-2].removeprefix("sys_enter_")
        types = re.findall(r"field:(.*) \w+;", read(path))[5:]
        ours = table.get(KERNELS_NAMES.get(name, name))
        meanings = [meaning for each in ours or () for meaning in
                    [each["meaning"]] * (1 + ("split" in each["meaning"]))]
        if ours is None or len(meanings) != len(types):
            wrong.append((name, meanings, types))
            continue
        wrong += [(name, meaning, kind)
                  for meaning, kind in zip(meanings, types)
                  if meaning not in ANYTHING
                  and (("*" in kind) == (meaning in NUMBERS)
                       or meaning == "string" and "char *" not in kind)]
    assert len(paths) > 250
    equal([each for each in wrong if each[0] in table or knows(each[0])], [])


def knows(name):
    """A call that is newer than libseccomp goes by its number."""
    result = ringside(f"record --syscalls {name} --help")
    return not result.returncode


def in_strace(tid):
    """The name, the text and the outcome of each call."""
    return re.findall(r"^(\w+)(\(.*\) +)= (\? \w+|-1 \w+|\w+|\?)",
                      read(f"log.{tid}"), re.M)


def differences(ours, text, outcome):
    args = ours["args"]
    error, result = args.get("error", ""), args.get("result", "?")
    if error:
        result = f"{'?' if 'RESTART' in error else -1} {error}"
    elif outcome.startswith("0"):
        outcome = int(outcome, 16 if "x" in outcome else 8)
    if str(result) != str(outcome) and ours["name"] != "rt_sigreturn":
        yield result

    for key, value in list(args.items())[:list(args).index("tid")]:
        if isinstance(value, int):
            if key in ("fd", "count", "length") and str(value) not in text:
                yield value
        elif key.endswith(("path", "name")):
            yield from [value] * (f'"{value}"' not in text)
        elif key.endswith("_file") and value.startswith("/"):
            yield from [value] * (f"<{value}" not in text)
        else:
            yield from (word for word in re.findall(r"\b[A-Z]+_\w+", value)
                        if word not in text)


def compare_with_strace(command, least):
    """Both trace the same run, so even the addresses are the same."""
    folder = make_cgroup("compared")
    write("run", f"echo $$ >{folder}/cgroup.procs; exec {command}")
    trace = record("-e cpu_idle -b 16M --cgroup compared --syscalls all -- "
                   "strace -ff -y -s 200 -o log sh run")
    equal(trace.summary["lost"], 0)

    by_tid, count, wrong = collections.defaultdict(list), 0, []
    for line in sh("ringside dump -e syscall --json").splitlines():
        call = json.loads(line)
        by_tid[call["tid"]].append(call)
    equal(set(by_tid), {int(name[4:]) for name in glob.glob("log.*")})

    for tid, ours in by_tid.items():
        # The first thread's calls are ours only once it is in the cgroup.
        theirs = in_strace(tid)[-len(ours) * (tid == min(by_tid)):]
        equal([call["name"] for call in ours], [name for name, *_ in theirs])
        count += len(ours)
        wrong += [(what, *line) for call, line in zip(ours, theirs)
                  for what in differences(call, *line[1:])]
    equal(wrong, [])
    assert count >= least, count


def test_like_strace_on_a_pipeline():
    compare_with_strace("sh -c 'ls /etc nowhere 2>&1 | sort | wc -l >n'", 200)


@slow
def test_like_strace_on_pythons_start():
    compare_with_strace("/usr/bin/python3 -c 'import json'", 300)


@slow
def test_like_strace_on_curl():
    spawn("/usr/bin/python3 -m http.server -b 127.0.0.1 8123 >served 2>&1")
    wait_until(lambda: not os.system("curl -so page 127.0.0.1:8123"))
    compare_with_strace("curl -so page http://127.0.0.1:8123/", 300)


@slow
def test_like_strace_on_a_compile():
    need_x86("the guest of another machine has no compiler")
    write("a.c", '#include <stdio.h>\nint main(void) { return puts("a"); }')
    compare_with_strace("gcc a.c", 1500)


@counted
def test_storms():
    """The ring holds it all, or the recorder would compete for the CPU."""
    for scene, words in (("misses", "ENOENT, on /dev/shm/missing."),
                         ("trickle", "1 byte each, on /dev/shm/trickle.")):
        sh("caller; cat $(which caller) >/dev/null")
        sh("ringside record -b 32M --only-command --syscalls %file,write "
           f"-- caller {scene} {scene} 2>&-")
        first = report()["findings"][0]
        equal((first["kind"], first["alarm"]), ("storm", True))
        assert "40000 calls" in first["text"] and words in first["text"], first


main()
