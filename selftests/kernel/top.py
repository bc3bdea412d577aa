#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The live view: into a pipe, on a terminal, and as metrics."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import urllib.request

import pyte
from harness import (defer, equal, main, make_cgroup, read, sh, slow, spawn,
                     state, wait_until, wchan, write)
from recorder import ringside


def in_cgroup(folder, command):
    write("enter", f"echo $$ >'{folder}/cgroup.procs'; exec {command}")
    process = spawn("sh enter")
    wait_until(lambda: read(f"{folder}/cgroup.procs"))
    return process


def lock():
    file = open("lock", "w")
    defer(file.close)
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def wait_for_lock(cgroup):
    waiter = in_cgroup(cgroup, "flock lock true")
    wait_until(lambda: "lock" in wchan(waiter.pid))
    return waiter


def serve(options=""):
    top = spawn(f"ringside top --metrics 0 -d 200ms {options}", text=True,
                stderr=subprocess.PIPE)
    url = top.stderr.readline().split()[-1]
    assert url.startswith("http://127.0.0.1:"), url

    def scrape():
        with urllib.request.urlopen(url, timeout=60) as reply:
            return {name: float(value) for name, value in re.findall(
                r"^ringside_(.*) (\S+)$", reply.read().decode(), re.M)}
    return top, scrape


def test_who_waits_and_for_what():
    lock()
    waiter = wait_for_lock(make_cgroup("held"))
    forker = spawn("sh -c 'while :; do /bin/true; done'")
    result = ringside("top -n 3 -d 500ms --json")
    equal((result.returncode, result.stderr), (0, ""))

    intervals = [json.loads(line) for line in result.stdout.splitlines()]
    equal([each["lost"] for each in intervals], [0] * 3)
    own = [row for each in intervals for row in each["rows"]
           if row["pid"] == waiter.pid]
    equal({(row["cause"], row["object"], row["cgroup"]) for row in own},
          {("file_lock", os.path.abspath("lock"), "/held")})
    equal([row["held_ns"] for row in own[1:]],
          [each["duration_ns"] for each in intervals[1:]])
    equal(own[-1]["worst_ns"], sum(row["held_ns"] for row in own))

    # The freezer counts a vfork's parent as frozen.
    waits = {cause for each in intervals for row in each["rows"]
             if row["pid"] == forker.pid for cause in row["waits_ns"]}
    assert "child" in waits and "frozen" not in waits, waits


def test_a_wait_across_intervals_is_counted_once():
    top, scrape = serve()
    held = lock()
    waiter = wait_for_lock(make_cgroup("a\x1b"))
    labels = r'{cgroup="/a\\x1b",cause="file_lock"}'
    wait_until(lambda: scrape().get(f"thread_seconds_total{labels}", 0) > 1)
    equal(scrape()[f"wait_seconds_count{labels}"], 0)
    held.close()
    waiter.wait()

    wait_until(lambda: scrape()[f"wait_seconds_count{labels}"])
    metrics = scrape()
    equal(metrics[f"wait_seconds_count{labels}"], 1)
    equal(metrics[f"wait_seconds_sum{labels}"],
          metrics[f"thread_seconds_total{labels}"])
    equal(metrics[f'wait_seconds_bucket{labels[:-1]},le="1"}}'], 0)
    top.terminate()
    equal(top.wait(60), 0)


@slow
def test_filters_and_tables():
    lock()
    waiter = wait_for_lock(make_cgroup("held"))
    for options in "--cgroup held", f"-p {waiter.pid}":
        lines = sh(f"ringside top -n 2 -d 300ms {options}").splitlines()
        equal(len(lines), 7)
        assert re.match(rf" *{waiter.pid} flock .* 100\.0 .* file_lock /",
                        lines[-1]), lines
    assert "\n/held " in sh("ringside top -n 1 --by cgroup --sort held")
    for options in ("-d 1ms", "--by user", "--metrics :1", "--metrics ::1:9",
                    "-n 0", "-p x", "--max-series 9", "word"):
        equal((options, ringside(f"top {options}").returncode), (options, 2))


@slow
def test_the_series_are_bounded():
    top, scrape = serve("--max-series 700")
    for number in range(20):
        sh(f"echo $$ >{make_cgroup(number)}/cgroup.procs; sleep 0.01")
    wait_until(lambda: scrape()["series_limit_reached"])
    series = [name for name in scrape() if "cgroup=" in name]
    assert len(series) <= 700 and any("(other)" in name for name in series)
    assert "--max-series is reached" in top.stderr.readline()


@slow
def test_it_shows_its_own_losses():
    top, scrape = serve("-b 64K")
    top.send_signal(signal.SIGSTOP)
    wait_until(lambda: state(top.pid) == "T")
    sh("workload pingpong 20000")
    top.send_signal(signal.SIGCONT)
    wait_until(lambda: scrape()["lost_events_total"])
    assert any('"unknown"' in name for name in scrape())


@slow
def test_memory_is_flat():
    def resident():
        scrape()
        return int(re.search(r"RssAnon:\s*(\d+)",
                             read(f"/proc/{top.pid}/status"))[1])

    def resident_after(events):
        """Between two pieces, which one reading alone may not be."""
        wait_until(lambda: scrape()["events_total"] > events, 400)
        return min(resident() for _ in range(20))

    top, scrape = serve("-d 100ms")
    spawn("sh -c 'while :; do workload pingpong 500; /bin/true; done'")
    early = resident_after(200000)
    assert resident_after(1000000) < early + 1024


@slow
def test_on_a_terminal():
    def see(text):
        def is_shown():
            while select.select([terminal], [], [], 0)[0]:
                stream.feed(os.read(terminal, 65536))
            return re.search(text, "\n".join(screen.display))
        assert wait_until(is_shown)

    def press(keys, text):
        os.write(terminal, keys)
        see(text)

    lock()
    waiter = wait_for_lock(make_cgroup("held"))
    terminal, other = pty.openpty()
    defer(os.close, terminal)
    fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    screen = pyte.Screen(100, 24)
    stream = pyte.ByteStream(screen)
    top = spawn("env TERM=linux ringside top -d 300ms", stdin=other,
                stdout=other)
    defer(os.close, other)

    see(f"{waiter.pid} flock .* file_lock /")
    press(b"c", "CGROUP")
    press(b"ssss", r"\*HELD%.*\n/held ")
    press(b"\n", f"The processes of /held.*\n.*\n *{waiter.pid} flock")
    press(b"\n", r"The threads of flock.*\n +TID")
    press(b"\x1b[D\x1b[D", "CGROUP")
    os.write(terminal, b"q")
    equal(top.wait(60), 0)
    assert termios.tcgetattr(other)[3] & termios.ECHO


main()
