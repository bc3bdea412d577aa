#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Each kind of wait, from the probes to the model. waiter.c makes them."""

import collections
import os
import subprocess

from asking import TRACE, agreement, dump, rows, tracks
from harness import (IS_X86, defer, equal, main, make_cgroup, sh, spawn, state,
                     wait_until)
from perfetto import Session, ftrace, source, start_producer, start_traced
from pftrace import Trace
from recorder import Recorder, record, ringside

Scene = collections.namedtuple("Scene", "sleeper ender detail")
POLL = "poll" if IS_X86 else "ppoll"


def scenes_in(lines):
    return {name: Scene(*map(int, numbers))
            for name, *numbers in map(str.split, lines)}


def set_the_stage():
    make_cgroup("waits")
    sh("ip netns add waits")
    defer(sh, "ip netns delete waits")
    sh("""set -e; ip link set lo up
          ip link add waits type veth peer name waits netns waits
          ip address add 192.0.2.1/24 dev waits; ip link set waits up
          ip -n waits address add 192.0.2.2/24 dev waits
          ip -n waits link set waits up""")
    defer(sh, "ip link delete waits")


def expected(name, scene):
    """What the model must say of the scene's last wait. None means absent."""
    def by(ending, waker_call, **more):
        return dict(ended_by=ending, waker=scene.ender, waker_call=waker_call,
                    **more)

    def alone(ending, **more):
        return dict(ended_by=ending, waker=None, **more)

    def tcp(call, role="client", address="127.0.0.1", waker_call="sendto"):
        return by("sender", waker_call, call=call, role=role,
                  object=f"tcp {address}:{scene.detail}")

    def of_file(kind, call, waker_call):
        return by("thread", waker_call, call=call, object_type=kind,
                  object=os.path.abspath(name))

    pipe = by("thread", "write", call="read", object="pipe", is_writing=None)
    both = dict(objects=2, both={"pipe", f"tcp 127.0.0.1:{scene.detail}"})
    return {
        "mutex": by("thread", "futex", call="futex", object_type="mutex",
                    object=hex(scene.detail), owner=scene.ender),
        "condition": by("thread", "futex", call="futex", object_type="futex",
                        owner=None),
        "join": by("thread", "exit", call="futex", owner=scene.ender),
        "empty_pipe": pipe,
        "shared_pipe": pipe,
        "32_bit": pipe,
        "full_pipe": by("thread", "read", call="write", object="pipe",
                        is_writing=1),
        "fifo": of_file("pipe", "read", "write"),
        "flock": of_file("file_lock", "flock", "flock"),
        "posix_lock": of_file("file_lock", "fcntl", "fcntl"),
        "tcp": tcp("recvfrom"),
        "tcp6": tcp("recvfrom", "server", "[::1]"),
        "veth": tcp("recvfrom", address="192.0.2.1"),
        "accept": tcp("accept", "listener", waker_call="connect"),
        "connect": alone("packet", call="connect", is_connecting=1,
                         object=f"tcp 127.0.0.1:{scene.detail}"),
        "udp": by("sender", "sendto", call="recvfrom",
                  object=f"udp 127.0.0.1:{scene.detail}"),
        "unix": by("thread", "sendto", call="recvfrom", object="unix socket",
                   role="client"),
        # A worker of the kernel's hands the line over.
        "terminal": dict(call="read", object_type="terminal",
                         object=f"pts{scene.detail}", ended_by="thread"),
        "poll": tcp(POLL),
        "select": tcp("pselect6"),
        "epoll": tcp("epoll_pwait"),
        "stopped": tcp(POLL),
        "poll_timeout": alone("timeout", call=POLL, **both),
        "select_timeout": alone("timeout", call="pselect6", **both),
        "epoll_timeout": alone("timeout", call="epoll_pwait", **both),
        "timerfd": alone("timer", call="read", object_type="timer"),
        "nanosleep": alone("timeout", call="clock_nanosleep", object=None),
        "child": dict(call="wait4", object_type="child", waker=scene.ender,
                      object_id=scene.ender),
        "signal": by("signal", "kill", call="rt_sigsuspend"),
        "other_call": by("thread", "msgsnd", call="msgrcv", object=None),
        "io_uring": dict(call="io_uring_enter", waker=scene.ender,
                         is_io=None),
        "frozen": dict(place="frozen", waker=scene.ender),
    }[name]


def waits_in(path):
    """By tid. Each has its waker, and threads are given as their tids."""
    waits = collections.defaultdict(list)
    for row in rows("process_thread_data", "--width 0", path):
        facts = {key: value["tid"] if isinstance(value, dict) else value
                 for key, value in row["resolved"].items()}
        facts["both"] = {facts.get("object"), facts.get("object2")}
        own = waits[row["tid"]]
        if row["state"] in ("S", "T"):
            own.append(facts)
        elif own and row["state"] == "R":
            own[-1].setdefault("waker", facts.get("waker"))
        elif own:
            own[-1].setdefault("waker", None)
    return waits


def woken_under_ksoftirqd(path):
    """The tids whose last packet it delivered, as before 6.5 it does whenever
    it is awake. The sender had moved on by then, and must not be guessed."""
    last = {each["args"]["pid"]: each["comm"]
            for each in dump("-e sched_waking", path)
            if each["args"].get("ended_by") in ("sender", "packet")}
    return {tid for tid, comm in last.items() if comm.startswith("ksoftirqd")}


def check(trace, name, output, **claims):
    scenes = scenes_in(output.splitlines())
    waits, wrong = waits_in(trace.path), []
    deferred = woken_under_ksoftirqd(trace.path)
    equal(len(scenes), 31 + IS_X86)
    for each, scene in scenes.items():
        wanted = expected(each, scene)
        if wanted.get("ended_by") == "sender" and scene.sleeper in deferred:
            wanted.update(ended_by="packet", waker=None, waker_call=None)
        key = "call" if "call" in wanted else "place"
        own = waits[scene.sleeper]
        wait = next((wait for wait in reversed(own)
                     if wait.get(key) == wanted[key]), {})
        wrong += [f"{each}: {key} is {wait.get(key)}, not {value}"
                  for key, value in wanted.items() if wait.get(key) != value]
    assert not wrong, "\n".join(wrong)

    stopped = scenes["stopped"]
    sender = None if stopped.sleeper in deferred else stopped.ender
    equal([(wait["state"], wait.get("call"), wait["waker"])
           for wait in waits[stopped.sleeper]],
          [("S", POLL, stopped.ender), ("T", None, stopped.ender),
           ("S", POLL, sender)])
    trace.ask_importer(name, **claims, labelled=f"""exists (
        select 1 from thread_state join thread using (utid)
        where tid = {scenes["tcp"].sleeper} and state = 'S' and
        blocked_function = 'recvfrom tcp 127.0.0.1:{scenes["tcp"].detail}')""")


def subject_of(trace):
    return [tree.subject for tree in trace.payloads("process_tree")
            if tree.HasField("subject")][-1]


def test_in_a_recording():
    set_the_stage()
    result = ringside("record --strict -- waiter")
    equal((result.returncode, result.stderr), (0, result.stderr))
    trace = Trace(TRACE)
    check(trace, "plain", result.stdout, **agreement(waits=True))
    equal(subject_of(trace).command_pid, trace.select(
        "sched_process_exec")[0].fields["pid"])


def test_in_a_snapshot():
    set_the_stage()
    recorder = Recorder("-e waits --flight 10m -b 4M")
    output = sh("waiter")
    trace = Trace(sh("ringside snapshot"))
    check(trace, "snapshot", output)
    equal(subject_of(trace).recorder_pid, recorder.process.pid)
    recorder.end()


def test_through_traced():
    set_the_stage()
    start_traced()
    session = Session(
        start_producer(), "buffers { size_kb: 16384 }\n" +
        ftrace("sched/sched_switch sched/sched_waking") +
        source("process_stats"))
    output = sh("waiter")
    check(session.finish(), "traced", output)


def test_a_hang_from_before_the_recording():
    waiter = spawn("waiter deadlock kept_flock", stdout=subprocess.PIPE,
                   text=True)
    scenes = scenes_in(waiter.stdout.readline() for _ in range(2))
    locks, flock = scenes["deadlock"], scenes["kept_flock"]
    wait_until(lambda: state(locks.ender) == "S")
    wanted = {
        locks.sleeper: (hex(locks.detail), locks.ender),
        # The second mutex follows the first.
        locks.ender: (hex(locks.detail + (40 if IS_X86 else 48)),
                      locks.sleeper),
        flock.sleeper: (os.path.abspath("flock"), flock.ender)}

    def check_dumps(path, dumps):
        found = [(each["tid"], each["args"].get("object"),
                  each["args"].get("owner_tid"))
                 for each in dump("-e sleeper", path) if each["tid"] in wanted]
        equal(sorted(found),
              sorted([(tid, *rest) for tid, rest in wanted.items()] * dumps))
        assert wanted.keys() <= {each["tid"] for each in tracks(path)
                                 if each["name"] == "state"}

    trace = record(f"-e waits -t 100ms -p {waiter.pid}")
    check_dumps(TRACE, 2)
    equal(list(subject_of(trace).pids), [waiter.pid])

    recorder = Recorder("-e waits --flight 1s -b 1M")
    check_dumps(sh("ringside snapshot"), 1)
    recorder.end()


def test_the_subject_from_inside_a_container():
    inner = make_cgroup("outer") + "/inner"
    os.mkdir(inner)
    trace = record("-e waits -p 1 --cgroup /inner -- true", f"""sh -c '
        echo $$ >{inner}/../cgroup.procs
        exec unshare --pid --fork --mount-proc --cgroup sh -c "
            umount /sys/fs/cgroup; mount -t cgroup2 none /sys/fs/cgroup
            exec $*"' -""")
    subject = subject_of(trace)
    command = trace.process("true")
    equal((subject.command_pid, subject.recorder_pid, list(subject.pids),
           subject.cgroup),
          (command.pid, command.ppid, [command.ppid], "/outer/inner"))


main()
