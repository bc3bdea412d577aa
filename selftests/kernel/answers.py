#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""From a plain recording to its planted cause, and to every kind of row."""

import glob
import os
import shutil

from asking import agreement, ask, every_row, report, rows, tracks
from harness import (Skip, TESTS, counted, defer, equal, load_module, main,
                     make_cgroup, mount, need_cpus, read, sh, slow, spawn,
                     trace_quiet_log_lines, write)
from recorder import record
from timeline_rows_pb2 import SphData

MS = 1000000
MIB = 1 << 20


def called(name, program="subject"):
    shutil.copy(shutil.which(program), name)
    return f"./{name}"


def findings():
    """Each must also be on the one screen."""
    screen = ask("report").decode()
    assert screen.count("\n") <= 50, screen
    found = {each["kind"]: each["text"] for each in report()["findings"]}
    assert all(text in screen for text in found.values())
    return found


def test_a_build_with_a_serial_step():
    need_cpus(4)
    write("Makefile", f"""
all: a b c d e f g h; {called("linker")} split 1500
a b c d e f g h:; {called("compiler")} split 300
""")
    trace = record("-- env MAKEFLAGS= make -s -j4")
    assert "): linker[" in findings()["serial"], findings()

    job = report()["job"]
    equal((job["process"], job["processes"]), ("make", 10))
    totals = {each["name"]: each for each in job["executables"]}
    equal((totals["compiler"]["count"], totals["linker"]["count"]), (8, 1))
    assert 1400 * MS < totals["linker"]["running_ns"] < 2500 * MS
    equal([job[key][0]["process"] for key in ("longest", "critical_path")],
          ["linker"] * 2)
    assert "compiler" in [each["process"] for each in job["critical_path"]]
    assert max(job["parallelism"]) > 3 and job["parallelism"][-10] <= 1.01
    trace.ask_importer("build", **agreement(waits=True))


def service():
    return f"taskset -c 0 {called('service')} " + "split 40 nap 5 " * 8


def test_a_service_under_a_quota():
    if "cpu" not in read("/sys/fs/cgroup/cgroup.controllers").split():
        raise Skip("this needs the cpu controller in the unified hierarchy")
    write("/sys/fs/cgroup/cgroup.subtree_control", "+cpu")
    folder = make_cgroup("shop")
    write(f"{folder}/cpu.max", "30000 200000")

    record(f"-- sh -c 'echo $$ >{folder}/cgroup.procs; exec {service()}'")
    found = findings()
    assert " of service's " in found["throttled"], found
    assert "quota of /shop" in found["throttled"]

    own, = report("--comm service")["processes"]
    counted = int(sh(f"grep throttled_usec {folder}/cpu.stat").split()[1])
    assert 0.8 < own["throttled_ns"] / 1000 / counted < 1.05, (own, counted)
    assert own["runnable_ns"] < own["throttled_ns"] / 4, own


@slow
def test_a_service_beside_a_neighbour():
    spawn(f"taskset -c 0 chrt -f 1 {called('neighbour')} " +
          "split 200 nap 100 " * 100)
    record(f"-- {service()}")
    assert "throttled" not in findings()
    assert "held by neighbour[" in findings()["contention"], findings()

    wait, = [each for each in report("--top 100")["latencies"]
             if each["thread"] == "service"]
    equal((wait["cause"], wait["holders"][0]["thread"], wait["throttled_ns"]),
          ("contention", "neighbour", 0))


@slow
def test_a_slow_fsync_behind_a_writer():
    if os.system("modprobe -a loop dm-delay"):
        raise Skip("this needs dm-delay")
    sh("truncate -s 256M disk; mkfs.ext4 -q -E lazy_itable_init=0 disk")
    loop = sh("losetup -f --show disk")
    defer(sh, f"losetup -d {loop}")
    sh(f"dmsetup create slow --noudevsync --table "
       f"'0 524288 delay {loop} 0 0 {loop} 0 40'; dmsetup mknodes")
    defer(sh, "dmsetup remove --noudevsync slow")
    mount("/dev/mapper/slow", "slow")

    spawn(f"{called('backup', 'dd')} if=/dev/zero of=slow/backup bs=64k "
          "count=3000 oflag=direct")
    record(f"-- {called('db', 'dd')} if=/dev/zero of=slow/wal count=8 "
           "oflag=dsync status=none")
    assert "fsyncs of /" in findings()["fsync"], findings()
    assert "/slow/wal" in findings()["fsync"], findings()
    assert "while backup[" in findings()["fsync"], findings()

    file = report()["files"][0]
    equal((file["path"], file["count"]), (os.path.abspath("slow/wal"), 8))
    assert 40 * MS < file["median_ns"] <= file["p99_ns"] == file["worst_ns"]
    assert file["worst"]["waits"][0]["function"], file


def record_everything():
    if os.path.exists("/sys/devices/system/cpu/cpu0/cpufreq"):
        raise Skip("this machine has a cpufreq driver of its own")
    load_module("ringside_power")
    trace_quiet_log_lines()
    policy = sorted(glob.glob("/sys/devices/system/cpu/cpufreq/policy*"))[0]
    write(f"{policy}/scaling_governor", "performance")
    os.makedirs("rapl/rapl:0")
    write("rapl/rapl:0/energy_uj", 100)
    write("script", f"""
        {called("app", f"{TESTS}/lib/app.sh")}
        echo 800000 >{policy}/scaling_max_freq
        echo 19200000 >/sys/module/ringside_power/parameters/rate
        echo 350 >rapl/rapl:0/energy_uj
        echo '<7>a line' >/dev/kmsg
        ringside mark a mark
        dd if=/dev/zero of=file bs=64k count=1 conv=fsync status=none
        subject split 400 grow 3""")
    # sysfs can hold no meter of ours, so a copy of its folders stands in.
    sh("mkdir class; mv rapl class/powercap; ln -s class/powercap rapl")
    return record(
        "-e @default,@irq,@power,@log --poll-every 200ms --profile --heap user"
        " -- sh script",
        prefix="unshare -m sh -c 'mount -B class /sys/class; exec \"$@\"' -")


def check_markers(app):
    def own(kind):
        return every_row(kind, f"--pid {app}")

    first, late = own("process_janks_actual_data")
    equal([(row.name, row.jank_tag, row.dst_slice > 0)
           for row in (first, late)], [(1, 0, True), (2, 1, False)])
    equal([(row.ts, row.dur) for row in own("process_janks_frames_data")],
          [(first.ts, 10000 * MS), (late.ts, 5 * MS)])
    equal({(row.name, row.cmdline, row.rs_pid)
           for row in every_row("frame_data")},
          {(1, "app", app), (2, "app", -1)})
    equal([row.startName for row in own("process_startup_data")], [2, 3, 6])
    equal(rows("process_soInit_data")[0]["resolved"]["name"],
          "dlopen: libshop.so")

    touch, = own("process_input_event_data")
    window, = every_row("frame_dynamic_data")
    spacing, = every_row("frame_spacing_data")
    waiting, whole = every_row("frame_animation_data")
    equal((touch.cookie, touch.is_main_thread), (7, 1))
    equal((window.y, window.height, window.alpha, spacing.name_id),
          ("-20", "400.5", "0.25", "drawer"))
    equal((waiting.start_ts, waiting.end_ts, whole.status, whole.name),
          (touch.start_ts, window.ts, 1, "drawer"))
    equal([(row.name, row.size) for row in own("heap_files_data")],
          [("after start", 4096)])
    assert (42, "queue") in [(row["value"], row["resolved"]["name"]) for row in
                             rows("process_mem_data", f"--pid {app}")]
    assert late.dur in [row.dur for row in own("process_func_data")]


def user_loads(trace):
    """In percent, between each poll of /proc/stat and the next."""
    def total(poll, prefix=""):
        return sum(value for cpu in poll.cpu_stat
                   for field, value in cpu.ListFields()
                   if field.name.startswith(prefix)
                   and field.name.endswith("_ns"))

    sums = [(total(poll, "user"), total(poll))
            for poll in trace.payloads("sys_stats") if poll.cpu_stat]
    assert len(sums) > 2, sums
    return [f"{100 * (user - last_user) / (whole - last_whole):.2f}"
            for (last_user, last_whole), (user, whole) in zip(sums, sums[1:])
            if whole > last_whole]


@counted
def test_the_load_of_a_busy_cpu():
    record("-e @default --poll-every 50ms -- subject split 200")
    assert max(float(row["value"])
               for row in rows("cpu_ability_data", "--width 0")
               if row["resolved"]["name"].startswith("user")) > 80


def check_machine(trace):
    def named(kind, name, field="value"):
        return [row[field] for row in rows(kind, "--width 0")
                if row["resolved"]["name"].startswith(name)]

    def in_trace(name, **fields):
        return len(trace.select(name, **fields))

    equal(every_row("cpu_freq_data", "--cpu 0")[-1].value, 800000)
    equal(every_row("cpu_freq_limit_data", "--cpu 0")[-1].max, 800000)
    equal(named("clock_data", "ringside_power")[-1], 19200000)
    equal(named("energy_data", "energy", "event_value")[-1], "250")
    equal(named("log_data", "a line", "depth"), [1])
    equal(named("hi_sys_event_data", "a mark", "depth"), [0])
    equal(len(every_row("cpu_state_data")), in_trace("cpu_idle"))
    # An exit before its CPU's first entry ends what began before the trace.
    first = {event.cpu: event.time
             for event in reversed(trace.select("softirq_entry", vec=1))}
    equal(len(named("irq_data", "TIMER", "dur")),
          sum(event.time > first.get(event.cpu, event.time)
              for event in trace.select("softirq_exit", vec=1)))
    equal(named("ability_data", "mem_total")[0],
          int(read("/proc/meminfo").split()[1]))
    assert sum(named("virtual_mem_data", "pgfault", "delta")) > 1000
    equal(named("cpu_ability_data", "user"), user_loads(trace))
    equal(named("ebpf_data", f"fsync {os.getcwd()}/file", "dur"),
          [each.end - each.start
           for each in trace.slices(f"fsync {os.getcwd()}/file")])


def check_profiles(subject):
    def own(kind):
        return every_row(kind, f"--pid {subject}")

    running = sum(row.dur for row in own("process_data"))
    equal(running, sum(row.dur for row in every_row("cpu_data")
                       if row.process_id == subject))
    equal(running, sum(row.dur for row in own("process_thread_data")
                       if row.state == "Running"))
    assert running and own("hiperf_data")
    equal(len(own("hiperf_data")), len(
        [row for row in every_row("hiperf_call_chart_data")
         if row.thread_id == subject]))

    for kind in "hiperf_call_stack_data", "cpu_profiler_data":
        assert "spin_long" in [row["resolved"]["name"] for row in rows(kind)]
    equal(sum(max(row.hit_count, 0) for row in every_row("cpu_profiler_data")),
          len(every_row("hiperf_call_chart_data")))
    assert (3, 3 * MIB) in [(row.apply_count, row.apply_size)
                            for row in own("native_memory_statistic")]
    assert (3 * MIB, 0) in [(row.heap_size, row.event_type)
                            for row in own("native_memory_normal")]
    assert max(row.value for row in own("tracker_data")) >= 3 * MIB
    assert b";grow;leak_large;calloc 3145728\n" in ask("report --folded=heap")


@slow
def test_every_kind_of_row():
    trace = record_everything()
    listed = tracks()
    equal({each["kind"] for each in listed},
          set(SphData.DESCRIPTOR.fields_by_name))

    pids = {each.get("process"): each.get("pid") for each in listed}
    check_markers(pids["app"])
    check_machine(trace)
    check_profiles(pids["subject"])
    trace.ask_importer("rows", **agreement(waits=True))


main()
