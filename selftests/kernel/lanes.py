#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The newer fast lanes, against the generic lane on the same workload."""

import errno
import os

from ftrace import assert_same
from harness import defer, equal, main, need_cpus, need_x86, sh, write
from recorder import Recorder, load, record

DISK_IO = "dd if=/dev/zero of=file bs=4k count=10 oflag=dsync status=none"


def named(trace, event):
    """Function ids are a trace's own, so compare the names."""
    fields = dict(event.fields)
    if "function" in fields:
        fields["function"] = trace.symbols[fields["function"]]
    return event._replace(fields=fields)


def compare(events, workload, fields):
    fast = Recorder(f"-b 16M -e {events}")
    os.mkdir("generic")
    os.chdir("generic")
    generic = record(f"-b 16M --generic-lane -e {events} -- {workload}")
    os.chdir("..")
    trace = fast.finish()
    equal((trace.summary["lost"], generic.summary["lost"]), (0, 0))

    # The generic lane leaves out what its own recorder causes.
    own = {tid for tid, thread in generic.threads().items()
           if thread.name.startswith("ringside")}
    for name, wanted in fields.items():
        ours, theirs = ([named(each, event) for event in each.select(name)
                         if event.pid not in own]
                        for each in (trace, generic))
        assert_same(ours, theirs, lambda event: (
            event.pid, *(event.fields[field] for field in wanted.split())))
    return trace


def test_interrupts_and_work():
    trace = compare("@irq", DISK_IO, dict(
        irq_handler_entry="irq name", irq_handler_exit="irq ret",
        softirq_entry="vec", softirq_exit="vec", softirq_raise="vec",
        workqueue_execute_start="work function",
        workqueue_execute_end="work function"))
    trace.ask_importer(
        "irq",
        hard="exists (select 1 from slice where name glob 'IRQ (virtio*')",
        soft="exists (select 1 from slice where name = 'TIMER')",
        work="exists (select 1 from slice where name glob 'ext4_end_io*')")


def test_migrations():
    need_cpus(2)
    trace = compare("sched_migrate_task", "taskset -c 0 taskset -c 1 true",
                    dict(sched_migrate_task="comm pid prio orig_cpu dest_cpu"))
    assert ("taskset", 0, 1) in [
        (event.fields["comm"], event.fields["orig_cpu"],
         event.fields["dest_cpu"])
        for event in trace.select("sched_migrate_task")]


def test_block_requests():
    # Only a device with a scheduler is sure to have insertions.
    sh("modprobe loop; truncate -s 1M image")
    device = sh("losetup -f --show image")
    defer(sh, f"losetup -d {device}")
    write(f"/sys/block/{device[5:]}/queue/scheduler", "mq-deadline")

    queued = "dev sector nr_sector bytes rwbs comm cmd"
    compare("block_rq_insert,block_rq_issue,block_rq_complete",
            DISK_IO.replace("of=file", f"of={device}"),
            dict(block_rq_insert=queued, block_rq_issue=queued,
                 block_rq_complete="dev sector nr_sector errors error rwbs "
                                   "cmd"))


def test_page_faults():
    need_x86("only x86 has these events")
    trace = compare("exceptions", "workload forks 2", dict(
        page_fault_user="address ip error_code",
        page_fault_kernel="address ip error_code"))
    assert all(isinstance(event.fields["ip"], str)
               for event in trace.select("page_fault_kernel"))


def test_32_bit_system_calls_keep_their_names():
    need_x86("the program makes i386's calls")
    trace = record("-e @syscalls --only-command -- workload syscalls-32 5")

    # As an x86-64 number, i386's getppid would be semget.
    equal((len(trace.select("sys_enter", id=110)),
           len(trace.select("sys_exit", id=110)),
           len(trace.select("sys_enter", id=64))), (5, 5, 0))
    equal(len(trace.select("sys_enter_32", name="mmap2", arg0=7)), 5)
    equal([event.fields["ret"] for event in
           trace.select("sys_exit_32", name="mmap2")], [-errno.EINVAL] * 5)
    trace.ask_importer("narrow", named="""
        (select count(*) from slice where name = 'sys_getppid') = 5""")

    sh("ringside record -e @syscalls --syscalls mmap2 --json=summary.json "
       "-- workload syscalls-32 5 2>&-")
    equal([event.fields["name"] for event in load().events
           if event.name.startswith("sys_")], ["mmap2"] * 10)


main()
