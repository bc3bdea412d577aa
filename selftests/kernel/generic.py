#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The generic lane: any event, against ftrace, and what it leaves behind."""

import json
import os
import re
import shutil
import subprocess
import time

from ftrace import Ftrace, assert_same
from harness import (IS_X86, defer, equal, main, need_cpus, need_x86, read,
                     sh, wait_until, write)
from recorder import Recorder, record, recordings, ringside

TRACEFS = "/sys/kernel/tracing"


def define_probe(text):
    def append(line):
        fd = os.open(f"{TRACEFS}/dynamic_events", os.O_WRONLY | os.O_APPEND)
        try:
            os.write(fd, line.encode())
        finally:
            os.close(fd)

    append(text)
    # This fails if the recording has not let go of it.
    defer(append, "-:" + text.split()[0][2:])


def both(events, workload):
    recorder = Recorder("-e " + ",".join(events))
    own = recorder.tids()
    ftrace = Ftrace(events)
    sh(workload)
    ftrace.stop()
    own |= recorder.tids()
    trace = recorder.finish()
    return trace, [event for event in ftrace.finish() if event.pid not in own]


def same(trace, theirs, name, *fields):
    assert_same(trace.select(name),
                [event for event in theirs if event.name == name],
                lambda event: (event.pid, *(event.fields[f] for f in fields)))


def test_kernel_events_of_each_shape():
    trace, theirs = both(
        ["sched/sched_process_fork", "sched/sched_stat_runtime",
         "signal/signal_generate", "syscalls/sys_enter_getppid",
         "syscalls/sys_exit_openat", "sock/inet_sock_set_state",
         "fib/fib_table_lookup", "timer/timer_start", "rcu/rcu_utilization"],
        "workload syscalls 3; ! cat missing 2>&-; "
        "! bash -c ': >/dev/tcp/127.0.0.1/1' 2>&-")

    same(trace, theirs, "sched_process_fork", "parent_comm", "child_pid")
    same(trace, theirs, "signal_generate", "sig", "comm", "pid", "code")
    same(trace, theirs, "sys_enter_getppid", "__syscall_nr")
    same(trace, theirs, "sys_exit_openat", "ret")
    same(trace, theirs, "inet_sock_set_state", "dport", "newstate", "skaddr")
    same(trace, theirs, "fib_table_lookup", "tb_id", "err", "name")
    equal(trace.generic & {"sched_process_fork", "sys_exit_openat"},
          {"sys_exit_openat"})

    # An array, a pointer to text, and an event that perf weighs by its time.
    assert trace.select("fib_table_lookup", dst="[127,0,0,1]")
    assert trace.select("rcu_utilization", s="Start context switch")
    runtimes = trace.select("sched_stat_runtime")
    equal(len({(event.cpu, event.time) for event in runtimes}), len(runtimes))
    trace.ask_importer("generic", shown="""
        exists (select 1 from ftrace_event where name = 'sys_exit_openat'
                and extract_arg(arg_set_id, 'ret') = -2)""")


def test_the_users_own_probes():
    workload = shutil.which("workload")
    main_offset = re.search(r"<main> \(File Offset: (\w+)\)",
                            sh(f"objdump -dF --disassemble=main {workload}"))
    shutil.copy(workload, "probed")
    define_probe("p:mine/Opens do_sys_openat2 dfd=$arg1:s32 "
                 "name=+0($arg2):ustring bytes=+0($arg2):u8[3]")
    define_probe("r:mine/kmalloc do_sys_openat2 ptr=$retval:s32")
    define_probe(f"p:mine/started {os.getcwd()}/probed:{main_offset[1]} "
                 f"argc=%{'di' if IS_X86 else 'x0'}:s32")

    trace = record("-e mine -- sh -c './probed syscalls 1; cat abc; true'")
    opened, = trace.select("Opens", name="abc")
    equal(opened.fields, {"__probe_ip": "do_sys_openat2", "dfd": -100,
                          "name": "abc", "bytes": "[97,98,99]"})
    assert trace.select("kmalloc", ptr=-2, __probe_func="do_sys_openat2")
    equal(len(trace.select("started", argc=3)), 1)


def test_a_module_is_busy_until_the_end():
    sh("modprobe kyber-iosched")
    defer(subprocess.call, ["modprobe", "-r", "kyber-iosched"])
    recorder = Recorder("-e kyber")
    status, = recordings()

    equal(status["busy_modules"], ["kyber_iosched"])
    assert "kyber/kyber_adjust" in status["enabled"]
    assert "busy: kyber_iosched" in sh("ringside status")
    assert subprocess.call(["rmmod", "kyber_iosched"],
                           stderr=subprocess.DEVNULL)
    recorder.finish()
    wait_until(lambda: read("/sys/module/kyber_iosched/refcnt") == "0", 5)


def test_counters_follow_cpu_hotplug():
    need_cpus(2)
    online = "/sys/devices/system/cpu/cpu1/online"
    defer(write, online, 1)
    write(online, 0)

    recorder = Recorder("-e sys_enter_getppid")
    for _ in range(2):
        write(online, 1)
        time.sleep(0.5)
        subprocess.check_call("taskset -c 1 workload syscalls 20".split())
        write(online, 0)
    trace = recorder.finish()
    callers = [event.pid for event in trace.select("sys_enter_getppid")
               if event.cpu == 1]
    equal([callers.count(pid) for pid in set(callers)], [20, 20])


def test_an_event_that_refuses_is_an_error_only_by_name():
    need_x86("only x86 has such an event")
    result = ringside("record -t 1ms -e irq_work_exit")
    equal((result.returncode, result.stderr.count("\n")), (1, 1))
    assert "does not let it be sampled" in result.stderr

    result = ringside("record -t 1ms -e 'irq_work_*'")
    equal(result.returncode, 0)
    assert "skipped irq_vectors/irq_work_exit" in result.stderr


def test_every_group_together_and_tracefs_untouched():
    settings = (f"cd {TRACEFS}; cat set_event tracing_on trace_clock "
                "buffer_size_kb current_tracer trace_options; ls instances")
    groups = [group["name"] for group in
              json.loads(sh("ringside list --json"))["groups"]]
    before = sh(settings)

    recorder = Recorder("-b 16M -e " + ",".join(groups))
    equal(sh(settings), before)
    sh("dd if=/dev/zero of=file bs=64k count=4 conv=fsync status=none; sync")
    trace = recorder.finish()

    equal(trace.summary["lost"], 0)
    assert {"jbd2_start_commit", "writeback_start", "ext4_da_write_begin",
            "softirq_entry", "sys_enter", *["page_fault_user"] * IS_X86} <= {
                event.name for event in trace.events}
    trace.ask_importer("groups", flushes="""
        exists (select 1 from slice where name glob 'flush *')""")


main()
