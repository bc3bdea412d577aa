#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The verbs: their statuses, their messages and their files."""

import json
import os
import pty
import re
import signal
import subprocess
import time

from harness import (defer, equal, main, mount, read, sh, slow, spawn,
                     wait_until, write)
from pftrace import Trace
from recorder import (Recorder, load, record, recordings, ringside,
                      wait_until_live)

QUICK = "-e cpu_idle"


def refuses(arguments, status, words):
    result = ringside(arguments)
    equal((result.returncode, result.stdout, result.stderr.count("\n"),
           result.stderr), (status, "", 1, result.stderr))
    assert words in result.stderr, result.stderr


def assert_whole(path="ringside.pftrace"):
    assert Trace(path).packets[-1].trace_stats.final_flush_outcome == 1


def on_terminal(arguments):
    ours, theirs = pty.openpty()
    defer(os.close, ours)
    status = subprocess.call(f"ringside {arguments}", shell=True,
                             stdout=theirs, stderr=theirs)
    os.close(theirs)
    text = b""
    try:
        while True:
            text += os.read(ours, 4096)
    except OSError:
        return status, text.decode()


def test_help_and_version():
    for arguments in "help", "--help", "help stop", "record -h", "list --help":
        result = ringside(arguments)
        assert result.returncode == 0 and result.stdout.startswith("usage: ")
    assert re.fullmatch(r"ringside \d+\.\d+\.\d+", sh("ringside --version"))
    equal(ringside("").returncode, 2)
    refuses("recrod", 2, "unknown verb")


def test_list():
    listed = json.loads(sh("ringside list --json"))
    events = {event["name"]: event for event in listed["events"]}
    assert events["sched/sched_switch"]["available"]
    assert "@default" in [group["name"] for group in listed["groups"]]
    assert "sched/sched_blocked_reason" in sh("ringside list")


@slow
def test_a_failed_start_spares_the_earlier_file():
    write("ringside.pftrace", "earlier")
    write("plain", "")
    refuses("record -e sched_swich", 2, "did you mean sched/sched_switch?")
    refuses("record --flight 1s --trigger event:nonsense", 2, "unknown event")
    refuses("record --split 1s -o -", 2, "a file")
    refuses("record -b 4096", 2, "like 512K")
    refuses("record -b 2G", 2, "limit of 1G")
    refuses("record -t 5", 2, "needs a unit")
    refuses("record -t", 2, "-t needs a value")
    refuses("record --frobnicate", 2, "unknown option --frobnicate")
    refuses("record -o - --json", 2, "standard output")
    refuses("record -o missing/trace", 1, "missing/trace: No such file")
    refuses("record -o .", 1, "Is a directory")
    refuses("record --json=missing/json", 1, "missing/json")
    refuses("record --background -o /proc/trace", 1, "/proc/trace")
    refuses("record -e nothing -- touch ran", 125, "unknown event")
    refuses(f"record {QUICK} -- ./missing", 127, "./missing")
    refuses(f"record {QUICK} -- ./plain", 126, "Permission denied")
    equal(sorted(os.listdir()), ["plain", "ringside.pftrace"])
    equal(read("ringside.pftrace"), "earlier")


def test_the_status_is_the_commands():
    for script, status in ("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137):
        equal(ringside(f"record {QUICK} -- sh -c '{script}'").returncode,
              status)
        assert_whole()
    equal(os.stat("ringside.pftrace").st_mode & 0o777, 0o600)


def test_the_command_starts_as_if_typed():
    look = ("sh -c 'nice; ls /proc/self/fd; "
            "grep ^Sig[BI] /proc/self/status | cut -c 18-'")
    equal(ringside(f"record {QUICK} -- {look} 7</").stdout.strip(),
          sh(f"{look} 7</"))


def test_the_command_outlives_the_time():
    result = ringside(f"record {QUICK} -t 100ms --json -- sh -c "
                      "'until [ -e ringside.pftrace ]; do sleep 0.1; done; "
                      "exit 3'")
    equal(result.returncode, 3)
    assert json.loads(result.stdout)["duration_ns"] >= 1e8


def test_signals_leave_a_whole_trace():
    for number in signal.SIGINT, signal.SIGTERM:
        for command, status in ("", 0), ("sleep 100", 128 + number):
            process = spawn(f"ringside record {QUICK} -o {number} {command}",
                            stderr=subprocess.DEVNULL)
            wait_until_live(process.pid)
            process.send_signal(number)
            equal(process.wait(), status)
            assert_whole(str(number))


def test_standard_output():
    result = ringside(f"record {QUICK} -o - -- echo hello >piped")
    assert result.stderr.startswith("hello\n")
    assert_whole("piped")

    status, text = on_terminal("record -o -")
    assert status == 2 and "terminal" in text


def test_a_link_is_followed():
    os.symlink("target", "ringside.pftrace")
    record(f"{QUICK} -t 10ms")
    assert os.path.islink("ringside.pftrace")
    assert_whole("target")


def test_the_live_line_is_for_terminals():
    status, text = on_terminal(f"record {QUICK} -t 1s")
    assert len(re.findall(r"\r[\d.]+ s, \S+ events/s, .*?, 0 lost", text)) > 1
    assert status == 0 and "ui.perfetto.dev" in text
    assert "\r" not in ringside(f"record {QUICK} -t 300ms").stderr


def test_background_status_and_stop():
    odd = "a\033[2J\udcff"
    defer(ringside, "stop")
    for name in "one", odd:
        equal(ringside(f"record {QUICK} --background --name '{name}' "
                       f"-o '{name}'").returncode, 0)
    equal([(each["name"], each["state"]) for each in recordings()],
          [("one", "running"), ("a\033[2J\ufffd", "running")])
    assert "\033" not in sh("ringside status")

    refuses(f"record {QUICK} --name one", 1, "that name")
    refuses("stop", 2, "2 recordings")
    refuses("stop two", 1, "no recording is named")
    equal(json.loads(ringside("stop one --json").stdout)["bytes"],
          os.path.getsize("one"))

    result = ringside("stop")
    assert result.returncode == 0 and "\033" not in result.stderr
    assert_whole(odd)
    refuses("stop", 1, "nothing is being recorded")


def test_a_full_disk():
    mount("-t tmpfs -o size=600k full", "full")
    result = ringside("record -e @syscalls -o full/trace -- sh -c "
                      "'workload syscalls 50000; touch finished'")
    equal(result.returncode, 125)
    assert "No space left" in result.stderr and os.path.exists("finished")

    trace = Trace("full/trace")
    assert trace.select("sys_enter")
    trace.ask_importer("full_disk", clean=False,
                       opens="(select count(*) from slice) > 1000")


def test_a_stalled_pipe():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    defer(os.close, reader)
    recorder = Recorder("-e @syscalls -o pipe")

    def flood():
        sh("workload syscalls 100000")
        return recordings()[0]["lost"]

    wait_until(flood)
    memory = re.search(r"RssAnon:\s*(\d+)",
                       read(f"/proc/{recorder.process.pid}/status"))
    assert int(memory[1]) < 32 << 10, memory

    recorder.process.terminate()
    assert "gave up" in recorder.process.communicate(timeout=30)[1]
    equal(recorder.process.returncode, 1)


def test_a_slow_pipe_gets_it_all():
    sh("ringside record -e @syscalls -o - --json=summary.json -- workload "
       "syscalls 3000 2>/dev/null | (sleep 5; cat >ringside.pftrace)")
    equal(load().summary["lost"], 0)
    assert_whole()


def test_a_signal_does_not_cut_a_pipe_that_is_moving():
    process = spawn("ringside record -e @syscalls -o -",
                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    wait_until_live(process.pid)
    sh("workload syscalls 4000")
    process.terminate()
    with open("ringside.pftrace", "wb") as file:
        for _ in range(40):
            file.write(process.stdout.read(4096))
            time.sleep(0.1)
        file.write(process.stdout.read())
    equal(process.wait(), 0)
    assert_whole()


def test_a_closed_pipe():
    error, *_, status = sh("{ { ringside record -e cpu_idle -o - 2>&3; "
                           "echo $? >&3; } | true; } 3>&1").splitlines()
    equal((error, status),
          ("ringside: cannot write standard output: Broken pipe", "1"))


main()
