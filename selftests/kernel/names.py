#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""A name is that of its thing at the time of the event."""

import glob
import os
import shutil
import subprocess

from asking import report
from harness import (Skip, defer, equal, insert_module, load_module, main,
                     make_filesystem, read, sh, slow, spawn, state, wait_until,
                     write)
from pftrace import Trace
from recorder import Recorder, record
from stacks import Profiles

DIRECT = "dd if=/dev/zero oflag=direct status=none"


def written(trace):
    """Bytes by path, as the events and the map have them."""
    totals = {}
    for event in trace.select("file_write"):
        path, = trace.inode(event.fields["dev"], event.fields["ino"],
                            event.time).paths
        totals[path] = totals.get(path, 0) + event.fields["len"]
    return totals


def test_two_subvolumes_of_btrfs():
    make_filesystem("btrfs", "b")
    sh("for name in one two; do btrfs -q subvolume create b/$name; done")
    trace = record("-e @io,@fs -- sh -c 'echo 1 >b/one/f; echo 22 >b/two/f;"
                   "sync b/one/f b/two/f'")
    equal(os.stat("b/one/f").st_ino, os.stat("b/two/f").st_ino)
    equal(written(trace), {os.path.abspath("b/one/f"): 2,
                           os.path.abspath("b/two/f"): 3})
    trace.ask_importer("subvolumes")


def test_direct_writes():
    make_filesystem("ext4", "e")
    trace = record(f"-e @fs -- {DIRECT} of=e/f bs=1M count=3")
    path = os.path.abspath("e/f")
    equal(written(trace)[path], 3 << 20)
    equal([each["written_bytes"] for each in report()["files"]
           if each["path"] == path], [3 << 20])


def loop_device(name):
    sh(f"modprobe loop; truncate -s 16M {name}")
    device = sh(f"losetup -f --show {name}")
    defer(sh, f"losetup -d {device}")
    return device


def map_device(name, table):
    sh(f"dmsetup create --noudevsync {name} --table '0 16384 {table}';"
       "dmsetup mknodes")
    defer(sh, f"dmsetup remove --noudevsync {name}")
    return f"/dev/mapper/{name}"


def test_the_writer_through_stacked_devices():
    if subprocess.call("modprobe -a dm-crypt xts", shell=True):
        raise Skip("this kernel lacks dm-crypt")
    loop = loop_device("disk")
    key = bytes(range(32)).hex()
    crypt = map_device("crypt", f"crypt aes-xts-plain64 {key} 0 {loop} 64")
    top = map_device("top", f"linear {crypt} 0")

    trace = record("-e ringside/block_requests -- "
                   f"{DIRECT} of={top} bs=4k count=20")
    equal([each.notes["comm"]
           for each in trace.slices(f"write {os.path.basename(loop)}")],
          ["dd"] * 20)


def test_a_device_number_that_passes_to_another_disk():
    if subprocess.call("modprobe null_blk nr_devices=0 && { mountpoint -q "
                       "/sys/kernel/config || mount -t configfs none "
                       "/sys/kernel/config; }", shell=True):
        raise Skip("this kernel lacks null_blk")
    defer(sh, "rmmod null_blk")
    recorder = Recorder("-e ringside/block_requests")
    numbers = set()
    for name, count in ("first", 5), ("second", 9):
        folder = f"/sys/kernel/config/nullb/{name}"
        os.mkdir(folder)
        write(f"{folder}/power", 1)
        numbers.add(os.stat(f"/dev/{name}").st_rdev)
        sh(f"{DIRECT} of=/dev/{name} bs=4k count={count}")
        os.rmdir(folder)
    trace = recorder.finish()
    equal([len(trace.slices(f"write {name}")) for name in ("first", "second")],
          [5, 9])
    equal(len(numbers), 1)


def blocked_in(trace, tid):
    return {trace.symbols[event.fields["caller"]] for event
            in trace.select("sched_blocked_reason", pid=tid)[1:]}


def test_modules_that_came_and_went():
    """The recorder reads the first pair as it comes, and the second after."""
    recorder = Recorder("-e sched_switch,sched_blocked_reason")
    threads = {}

    def come_and_go(init_ms):
        for twin in "ab":
            insert_module(f"ringside_twin_{twin}", f"init_ms={init_ms}")
            threads[int(sh("pgrep ^twin_with"))] = twin
            sh(f"sleep 0.5; rmmod ringside_twin_{twin}")

    come_and_go(1200)
    with recorder.frozen():
        come_and_go(20)
    trace = recorder.finish()

    equal(len(threads), 4)
    for tid, twin in threads.items():
        equal(blocked_in(trace, tid), {f"twin_{twin}_wait"})
    names = [trace.symbols.get(event.fields.get("caller"), "")
             for event in trace.select("sched_blocked_reason")]
    equal([name for name in names if name.startswith("twin_")
           and name.endswith("_init")], ["twin_a_init", "twin_b_init"] * 2)


@slow
def test_modules_at_one_address_and_a_long_name():
    recorder = Recorder("--flight 60s -b 1M "
                        "-e sched_switch,sched_blocked_reason")
    threads = {}
    for twin in "ab":
        insert_module(f"ringside_twin_{twin}")
        threads[twin] = int(sh("pgrep ^twin_with"))
        sh("sleep 1.5; ringside snapshot -o living 2>&-;"
           f"rmmod ringside_twin_{twin}")
    trace = Trace(sh("ringside snapshot 2>&-"))
    recorder.end()

    for twin, tid in threads.items():
        equal(blocked_in(trace, tid), {f"twin_{twin}_wait"})
    equal(Trace("living").threads()[threads["b"]].name,
          "twin_with_a_very_long_name")


def test_a_process_whose_first_thread_has_left():
    shutil.copy(shutil.which("subject"), "gone")
    process = spawn("./gone leave 50", stdin=subprocess.PIPE)
    wait_until(lambda: state(process.pid) == "Z")
    os.remove("gone")

    recorder = Recorder("-e sched_switch,counters/process_memory "
                        "--off-cpu=10ms")
    wait_until(lambda: os.path.getsize(*glob.glob("ringside*.partial")))
    os.write(process.stdin.fileno(), b"x")
    sh("sleep 1")
    trace = recorder.finish()
    equal(trace.process("./gone", "leave", "50").pid, process.pid)
    assert [each for stats in trace.payloads("process_stats")
            for each in stats.processes
            if each.pid == process.pid and each.vm_rss_kb]
    assert Profiles(trace).waited("outlive", "nap")


def test_a_command_line_that_is_cut_says_so():
    trace = record("-e sched_switch -- /bin/true " + "x" * 5000)
    words, = (each.cmdline for each in trace.processes().values()
              if each.cmdline[0] == "/bin/true")
    equal(words[-1], "[cut]")


def test_a_snapshot_has_the_frequency_from_its_start():
    if os.path.exists("/sys/devices/system/cpu/cpu0/cpufreq"):
        raise Skip("this machine has a cpufreq driver of its own")
    load_module("ringside_power")
    policy = sorted(glob.glob("/sys/devices/system/cpu/cpufreq/policy*"))[0]
    write(f"{policy}/scaling_governor", "performance")
    before = int(read(f"{policy}/scaling_cur_freq"))

    recorder = Recorder("--flight 30s -b 256K -e cpu_frequency")
    write(f"{policy}/scaling_max_freq", 800000)
    wait_until(lambda: read(f"{policy}/scaling_cur_freq") == "800000")
    trace = Trace(sh("ringside snapshot 2>&-"))
    recorder.end()
    events = trace.select("cpu_frequency", cpu_id=0)
    equal([event.fields["state"] for event in events], [before, 800000])
    equal(events[0].time, trace.slices("every CPU is covered")[0].start)


main()
