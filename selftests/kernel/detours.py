#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What takes a running thread's time, and what ends or stops one."""

import itertools
import os
import signal
import subprocess

from asking import histories, report
from harness import (BUILD, IS_X86, Skip, counted, defer, equal, main,
                     make_cgroup, need_cpus, read, sh, slow, spawn, state,
                     wait_until, wchan, write)
from recorder import Recorder, record, recordings

MS = 1000000
MIB = 1 << 20
CGROUPS = "/sys/fs/cgroup"
SPENT = "/sys/module/ringside_hog/parameters/spent"
SERIALS = itertools.count()
TIMER = "local_timer" if IS_X86 else "arch_timer"


def named(name):
    return [each for each in histories().values() if each["thread"] == name]


def toil(job, *files, options="", prefix="", ms=400):
    """Its detours, its running time, and how each number in @files grew."""
    trace = record(f"{options} -- {prefix} toil {job} {ms} {' '.join(files)} "
                   ">numbers")
    numbers = [int(word) for word in read("numbers").replace("=", " ").split()
               if word.isdigit()]
    half = len(numbers) // 2
    thread, = named("toil")
    own, = report(f"-p {thread['pid']}")["processes"]
    print("#", job, own["running_ns"], thread["detours_ns"])
    trace.ask_importer(f"{job}_{next(SERIALS)}")
    return (thread["detours_ns"], own["running_ns"],
            [new - old for old, new in zip(numbers, numbers[half:])])


def total(detours, *kinds):
    return sum(sum(detours.get(kind, {}).values()) for kind in kinds)


def near(ours, theirs, slack):
    assert abs(ours - theirs) <= slack, (ours, theirs)


def from_stat(ticks):
    return ticks * 10**9 // os.sysconf("SC_CLK_TCK")


def enter(folder):
    """A prefix that runs a command in that cgroup."""
    return f"sh -c 'echo $$ >{folder}/cgroup.procs; exec \"$@\"' -"


def limited(name, size):
    """Returns a child of the cgroup that has the limit."""
    write(f"{CGROUPS}/cgroup.subtree_control", "+memory")
    folder = make_cgroup(name)
    write(f"{folder}/memory.max", size)
    write(f"{folder}/cgroup.subtree_control", "+memory")
    os.mkdir(f"{folder}/job")
    return f"{folder}/job"


def load_hog(soft):
    sh(f"insmod {BUILD}/selftests/kernel/{os.uname().release}/ringside_hog.ko "
       f"soft={soft}")
    defer(sh, "rmmod ringside_hog")


@counted
def test_own_code_is_no_detour():
    detours, running, _ = toil("spin", ms=200)
    assert total(detours, *detours) < running * 0.05


@counted
def test_system_calls_and_faults():
    """/proc/stat counts in hundredths of a second."""
    for job, kind, name in ("calls", "call", "read"), ("faults", "fault", ""):
        detours, running, stat = toil(job, "/proc/stat")
        near(total(detours, "call", "fault"), from_stat(stat[2]), 25 * MS)
        assert detours[kind][name] > running * 0.7


@counted
def test_receiving_through_loopback_is_part_of_sending():
    sh("ip link set lo up")
    detours, running, stat = toil("packets", "/proc/stat")
    assert from_stat(stat[6]) > running * 0.15, stat
    near(detours["call"]["sendto"], from_stat(stat[2] + stat[6]), 30 * MS)


@counted
def test_a_soft_interrupt():
    if "PREEMPT_RT" in os.uname().version:
        raise Skip("soft interrupts run in threads here")
    load_hog(soft=1)
    detours, _, (spent, *stat) = toil("spin", SPENT, "/proc/stat")
    near(detours["interrupt"]["TASKLET"], spent, spent * 0.15)
    near(detours["interrupt"]["TASKLET"], from_stat(stat[6]), 20 * MS)
    row = report()["interrupts"][0]
    equal((row["name"], row["sampled"]), ("TASKLET", True))

    # The exact slices take the samples' place, and are not added to them.
    detours, _, (spent,) = toil("spin", SPENT, options="-e @default,@irq")
    near(detours["interrupt"]["TASKLET"], spent, spent * 0.03)
    row = report()["interrupts"][0]
    equal((row["name"], row["sampled"]), ("TASKLET", False))


@counted
def test_a_hard_interrupt_is_not_also_the_call_that_it_cuts_into():
    load_hog(soft=0)
    detours, running, (spent,) = toil("calls", SPENT)
    near(detours["interrupt"][TIMER], spent, spent * 0.05)
    near(detours["call"]["read"], running - spent, running * 0.05)


@counted
def test_reclaim_and_swap():
    if subprocess.call(["modprobe", "zram"]):
        raise Skip("this needs zram")
    defer(sh, "rmmod zram")
    write("/sys/block/zram0/disksize", "64M")
    sh("mkswap -q /dev/zram0; swapon /dev/zram0")
    defer(sh, "swapoff /dev/zram0")
    job = limited("tight", 8 * MIB)

    detours, running, (stalled_us,) = toil(
        "thrash", f"{job}/memory.pressure", prefix=enter(job))
    equal(list(detours["reclaim"]), ["/tight"])
    # Pressure is all reclaim, and the part of a fault that reads a page back.
    assert (total(detours, "reclaim") * 0.95 < stalled_us * 1000
            < total(detours, "reclaim", "swap")), stalled_us
    assert total(detours, "reclaim", "swap") > running * 0.8
    assert total(detours, "swap") > total(detours, "fault")


def test_exits_and_signals():
    recorder = Recorder()
    equal(recordings()[0]["generic_events"], 0)
    exits = [spawn(f"sh -c 'exit {code}'") for code in (0, 7)]
    crash = spawn("sh -c 'ulimit -c 0; ulimit -s 64; f() { f; }; f'")
    killed, asked = spawn("sleep 100"), spawn(
        "sh -c 'trap \"trap - TERM; kill \\$\\$\" TERM; echo; read x'",
        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    asked.stdout.readline()
    for harmless in signal.SIGURG, signal.SIGWINCH, signal.SIGCHLD:
        killed.send_signal(harmless)
    killed.kill()
    asked.terminate()
    for each in *exits, crash, killed, asked:
        each.wait()
    trace = recorder.finish()

    def fate(process):
        fate = threads[process.pid]["fate"]
        return (fate.get("exit_code", -fate.get("signal", 0)),
                fate.get("sender", {}).get("tid"))

    threads = histories()
    equal([fate(each) for each in (*exits, crash, killed, asked)],
          [(0, None), (7, None), (-signal.SIGSEGV, None),
           (-signal.SIGKILL, os.getpid()), (-signal.SIGTERM, os.getpid())])
    equal([event.fields["sig"] for event in
           trace.select("signal_sent", pid=killed.pid)], [signal.SIGKILL])
    trace.ask_importer("signals")


def test_stops_and_the_freezer():
    folder = make_cgroup("cold")
    os.mkdir(f"{folder}/inner")
    recorder = Recorder()
    sleeper = spawn("sleep 100")
    write(f"{folder}/inner/cgroup.procs", sleeper.pid)
    for number, letter in (signal.SIGSTOP, "T"), (signal.SIGCONT, "S"):
        sleeper.send_signal(number)
        wait_until(lambda: state(sleeper.pid) == letter)
    for value in 1, 0:
        write(f"{folder}/cgroup.freeze", value)
        wait_until(lambda: f"frozen {value}"
                   in read(f"{folder}/cgroup.events"))
    trace = recorder.finish()

    stop, freeze = histories()[sleeper.pid]["stops"]
    equal((stop["signal"], stop["sender"]["tid"]),
          (signal.SIGSTOP, os.getpid()))
    equal((freeze["cgroup"], freeze["sender"]["tid"]), ("/cold", os.getpid()))
    trace.ask_importer("stops")


@slow
def test_an_oom_kill_in_a_snapshot():
    job = limited("small", 12 * MIB)
    write(f"{job}/../memory.swap.max", 0)
    write(f"{job}/memory.oom.group", 1)
    recorder = Recorder("--flight 60s")
    bystander = spawn(f"{enter(job)} sleep 100")
    wait_until(lambda: read(f"{job}/cgroup.procs"))
    hog = spawn(f"{enter(job)} toil thrash 100000")
    equal((hog.wait(), bystander.wait()), (-signal.SIGKILL,) * 2)
    sh("ringside snapshot -o ringside.pftrace")
    recorder.process.kill()

    threads = histories()
    kills = [threads[each.pid]["fate"]["oom_kill"]
             for each in (hog, bystander)]
    equal([(kill["cgroup"], kill["limit_bytes"], kill["allocator"]["tid"])
           for kill in kills], [("/small", 12 * MIB, hog.pid)] * 2)
    assert 10 * MIB < kills[0]["resident_bytes"] <= 12 * MIB, kills


@slow
def test_a_wake_up_throttles_the_sleepers_cpu_and_not_the_wakers():
    need_cpus(2)
    write(f"{CGROUPS}/cgroup.subtree_control", "+cpu")
    folder = make_cgroup("spent")
    sleeper = spawn("taskset -c 1 sleep 100")
    # An idle CPU would queue the sleeper itself.
    spawn("taskset -c 1 nice -n 19 toil spin 100000")
    recorder = Recorder()
    wait_until(lambda: "sleep" in wchan(sleeper.pid))
    write(f"{folder}/cgroup.procs", sleeper.pid)
    write(f"{folder}/cgroup.procs", spawn("taskset 1 toil spin 100000").pid)
    write(f"{folder}/cpu.max", "1000 1000000")
    wait_until(lambda: "nr_periods 0" not in read(f"{folder}/cpu.stat"))
    sh(f"taskset -c 0 kill -USR1 {sleeper.pid}")
    write(f"{folder}/cpu.max", "max")
    sleeper.wait()
    trace = recorder.finish()

    sent, = trace.select("signal_sent", pid=sleeper.pid)
    assert [each for each in trace.slices("throttled /spent")
            if each.notes["cpu"] == 1 and each.start < sent.time < each.end]


def mount_version_1():
    """Borrows the CPU controller from the unified hierarchy."""
    def mounted():
        return not subprocess.call("mount -t cgroup -o cpu none v1 2>&-",
                                   shell=True)

    def unmount():
        sh(f"find {folder} -mindepth 1 -type d -delete")
        # A hierarchy outlives its mount if a removed cgroup still lingers.
        wait_until(lambda: read("/proc/cgroups").split("\ncpu\t")[1].split()[1]
                   == "1")
        sh(f"umount {folder}")
        wait_until(lambda: "cpu" in
                   read(f"{CGROUPS}/cgroup.controllers").split())

    if "\ncpu\t" not in read("/proc/cgroups"):
        raise Skip("this kernel has no version 1 of the CPU controller")
    folder = os.path.abspath("v1")
    os.mkdir(folder)
    write(f"{CGROUPS}/cgroup.subtree_control", "-cpu")
    wait_until(mounted)
    defer(unmount)
    return folder


@counted
def test_a_version_1_quota_beside_a_neighbour():
    folder = f"{mount_version_1()}/budget"
    os.makedirs(f"{folder}/inner")
    write(f"{folder}/cpu.cfs_period_us", 50000)
    write(f"{folder}/cpu.cfs_quota_us", 10000)
    sh("cp $(which toil) neighbour")
    both = """sh -c 'nice -n 19 ./neighbour spin 450 & "$@"; wait' -"""
    trace = record(f"-- {both} {enter(folder + '/inner')} toil spin 400")

    found = report("--comm toil")
    own, = found["processes"]
    counted_ns = int(sh(f"grep throttled_time {folder}/cpu.stat").split()[1])
    near(own["throttled_ns"], counted_ns, counted_ns * 0.15)
    assert own["runnable_ns"] < own["throttled_ns"] / 4, own
    wait = found["latencies"][0]
    equal((wait["cause"], wait["cgroup"]), ("throttled", "/budget"))
    trace.ask_importer("version_1")


main()
