#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What the kernel or the machine withholds is named wherever one looks."""

import json
import os
import signal
import subprocess
import time

from asking import report
from harness import (Skip, defer, equal, main, mount, need_cpus, read,
                     set_for_test, sh, slow, spawn, wait_until)
from installed import AS_NOBODY, doctor, run
from recorder import Recorder, causes, load, recordings, ringside, status
from stacks import Profiles

FSYNCS = "sh -c 'for i in $(seq 20); do echo >f; sync f; done'"
FLOOD = "workload syscalls 20000"


def fails_for(cause, arguments, prefix=""):
    """In the summary, on standard error, in the trace and in the report."""
    result = ringside(f"record --strict --json=summary.json {arguments}",
                      prefix)
    assert result.returncode in (1, 125), result.stderr
    trace = load()
    message, = (each["message"] for each in trace.summary["omissions"]
                if each["cause"] == cause)
    assert message in result.stderr, result.stderr
    assert message in {each.message for tree in trace.payloads("process_tree")
                       for each in tree.omissions}
    result = ringside("report --strict")
    equal(result.returncode, 1)
    assert message[:40] in " ".join((result.stdout + result.stderr).split())
    return trace


def forget_ended():
    for each in status()["ended"]:
        ringside(f"stop {each['id']}")


def test_disarmed_kprobes():
    mount("-t debugfs none", "debug")
    switch = os.path.abspath("debug/kprobes/enabled")
    recorder = Recorder("-e ringside/fsync -o early.pftrace")
    set_for_test(switch, 0)
    wait_until(lambda: causes(recordings()[0]) == {"kprobes-disarmed"})
    assert "kprobes are disarmed" in sh("ringside status")
    equal(causes(recorder.end()), {"kprobes-disarmed"})

    trace = fails_for("kprobes-disarmed", f"-e ringside/fsync -- {FSYNCS}")
    trace.ask_importer("omission")
    assert "kprobes-disarmed" in doctor()
    equal(ringside("record --strict -e cpu_idle -t 10ms").returncode, 0)


def test_without_ftrace_there_are_fsyncs_or_a_failure():
    switch = "/proc/sys/kernel/ftrace_enabled"
    set_for_test(switch, 0)
    result = ringside("record --strict --json=summary.json "
                      f"-e ringside/fsync -- {FSYNCS}")
    trace = load()
    if result.returncode:
        equal(causes(trace.summary), {"kprobes-disarmed"})
    else:
        equal(len(trace.slices("fsync")), 20)


def test_throttled_samples_keep_their_weight():
    set_for_test("/proc/sys/kernel/perf_event_max_sample_rate", 250)
    trace = fails_for("samples-throttled", "-e sched_switch --profile=5000 "
                      "--stack-size 1K -- subject split 1000")
    times = [each.time for each in Profiles(trace).sampled("main")]
    counts = [each.fields.timebase_count
              for each in Profiles(trace).sampled("main")]
    # They stand for the time that they span, and not for 200 us each.
    assert len(times) < (times[-1] - times[0]) / 200e3 / 2
    assert counts[-1] - counts[0] > (times[-1] - times[0]) / 3, counts
    assert "samples-throttled" in doctor()


def test_a_module_that_comes_late():
    if subprocess.call("modprobe -n f2fs", shell=True) or (
            os.path.exists("/sys/module/f2fs")
            and subprocess.call("rmmod f2fs", shell=True)):
        raise Skip("f2fs is not a module that can be loaded here")
    trace = fails_for("late-module", "-e @fs -- modprobe f2fs")
    assert "f2fs/" in trace.summary["warnings"][0]
    equal(ringside("record --strict -e @fs -- modprobe loop").returncode, 0)


def test_no_proc_no_cpufreq_and_no_markers():
    bare = "unshare -m sh -c 'mount -t tmpfs none /proc; exec \"$@\"' -"
    result = ringside("record -e counters/meminfo -t 10ms", bare)
    equal(result.returncode, 1)
    assert "/proc, which is not mounted" in result.stderr, result.stderr
    equal(causes(fails_for("no-proc", "-t 10ms", bare).summary), {"no-proc"})

    set_for_test("/sys/kernel/tracing/tracing_on", 0)
    fails_for("tracing-off", "-e ftrace/print -t 10ms")
    if not os.path.exists("/sys/devices/system/cpu/cpufreq/policy0"):
        fails_for("no-cpufreq", "-e cpu_frequency -t 10ms")


def test_a_cpu_that_comes_late_to_the_generic_lane():
    need_cpus(2)
    online = "/sys/devices/system/cpu/cpu1/online"
    cpus = os.sched_getaffinity(0)
    defer(os.sched_setaffinity, 0, cpus)
    set_for_test(online, 0)
    fails_for("late-cpu", f"-e sys_enter_getppid -- "
              f"sh -c 'echo 1 >{online}; sleep .2'")


def test_the_counts_are_those_of_a_file_that_is_cut():
    mount("-t tmpfs -o size=256k small", "small")
    result = ringside("record --json=summary.json -o small/t.pftrace "
                      f"-e @syscalls -- {FLOOD}")
    summary = json.loads(read("summary.json"))
    assert "No space left" in result.stderr, result.stderr
    equal(summary["events"], report(path="small/t.pftrace")["events"])
    equal(summary["bytes"], os.path.getsize("small/t.pftrace"))
    assert summary["lost"] and f"{summary['events']} events" in result.stderr


def test_a_stub_replaces_nothing_and_a_lost_file_is_not_named():
    mount("-t tmpfs -o size=1M small", "small")
    sh("ringside record -o small/t -e cpu_idle -t 10ms 2>&-; cp small/t good;"
       "cat /dev/zero >small/rest 2>&-; truncate -s -4096 small/rest")
    equal(ringside(f"record -o small/t -e @syscalls -- {FLOOD}").returncode,
          125)
    sh("cmp good small/t")

    os.mkdir("brief")
    result = ringside("record -o brief/t -e cpu_idle -- rm -r brief")
    equal(result.returncode, 125)
    assert "was removed" in result.stderr, result.stderr
    assert "wrote" not in result.stderr and "partial" not in result.stderr


def test_a_recorder_that_fails_or_is_killed_is_remembered():
    forget_ended()
    mount("-t tmpfs -o size=256k small", "small")
    sh("ringside record --background --name full -o small/t -e @syscalls;"
       + FLOOD)
    ended, = wait_until(lambda: status()["ended"])
    equal((ended["name"], ended["killed"], ended["file"]),
          ("full", False, os.path.abspath("small/t")))
    assert "No space left" in sh("ringside status")
    assert "No space left" in doctor()["recording-failed"]["message"]
    result = ringside("stop")
    equal((result.returncode, status()["ended"]), (1, []))
    assert "No space left" in result.stderr, result.stderr

    recorder = Recorder("-e cpu_idle --name killed")
    recorder.process.send_signal(signal.SIGKILL)
    ended, = wait_until(lambda: status()["ended"])
    assert ended["killed"] and os.path.exists(ended["file"]), ended
    assert "its recorder was killed" in ringside("stop killed").stderr


def test_a_flight_recorder_tells_of_a_snapshot_that_failed():
    mount("-t tmpfs -o size=8k small", "small")
    sh("ringside record --background --flight 5s -b 256K -o small/t "
       "-e sched_switch --trigger mark:now; ringside mark now")
    wait_until(lambda: "snapshot-failed" in causes(recordings()[0]))
    result = ringside("stop")
    equal(result.returncode, 1)
    assert "no snapshot could be written" in result.stderr, result.stderr


def test_a_flight_recorder_has_a_rate():
    recorder = Recorder("--flight 1s -b 256K -e sys_enter --syscalls getppid")
    sh(FLOOD)
    # It makes one call of each of 20,000, and each has an entry and an exit.
    wait_until(lambda: recordings()[0]["events"] > 36000)
    time.sleep(1.2)
    assert recordings()[0]["events"] < 44000, recordings()
    recorder.end()


@slow
def test_the_doctor_and_a_member_learn_why_not():
    set_mode = "chmod {} /dev/ringside".format
    sh(set_mode(666))
    defer(sh, set_mode(600))
    recorder = Recorder("--flight 1s -b 64K -e cpu_idle")
    assert "needs root" in run("snapshot", AS_NOBODY).stderr

    for _ in range(31):
        spawn("ringside record -b 32K -e cpu_idle -o /dev/null")
    wait_until(lambda: len(recordings()) == 32, 300)
    equal(doctor()["too-many-recordings"]["status"], "problem")
    recorder.end()


main()
