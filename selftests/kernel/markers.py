#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Text from programs and from the kernel, and the polled counters."""

import os
import socket
import time

from harness import (equal, main, read, set_for_test, sh,
                     trace_quiet_log_lines, write)
from recorder import Recorder, record, ringside

MARKER = "/sys/kernel/tracing/trace_marker"


def test_atrace_text_becomes_slices_and_counters():
    pid = os.getpid()
    texts = [f"B|{pid}|outer", f"C|{pid}|depth|42", f"S|{pid}|job|7",
             f"F|{pid}|job|7", f"E|{pid}"]
    recorder = Recorder()
    for text in *texts, "plain words":
        write(MARKER, text)
    sh(f"unshare -pf sh -c 'echo \"C|$$|inside|5\" >{MARKER}'")
    trace = recorder.finish()

    *mine, inside = trace.select("print")
    equal([(event.pid, event.fields["buf"].rstrip()) for event in mine],
          [(pid, text) for text in [*texts, f"I|{pid}|plain words"]])
    equal(inside.fields["buf"], f"C|{inside.pid}|inside|5\n")
    trace.ask_importer(
        "atrace",
        slices=f"""(select count(*) from thread_slices where tid = {pid}
                    and name in ('outer', 'plain words')) = 2""",
        asynchronous="(select dur from slice where name = 'job') > 0",
        counter=f"""(select value from counter c
                     join process_counter_track t on t.id = c.track_id
                     join process using (upid)
                     where t.name = 'depth' and pid = {pid}) = 42""")


def test_marks_need_no_tracefs():
    for arguments, status in ("mark", 2), ("mark early", 1), (
            "mark " + "x" * 1024, 2):
        result = ringside(arguments)
        equal((result.returncode, result.stderr.count("\n")), (status, 1))

    set_for_test("/sys/kernel/tracing/tracing_on", 0)
    recorder = Recorder()
    sh("unshare -m sh -c 'umount /sys/kernel/tracing; "
       "ringside mark phase \"two: B|1\"'")
    trace = recorder.finish()

    assert "tracing_on is 0" in recorder.stderr
    equal([each.track for each in trace.slices("phase two: B|1")], ["Marks"])
    assert "tracing_on" not in ringside(
        "record -o /dev/null -e cpu_idle -t 1ms").stderr
    trace.ask_importer("mark", shown="""
        exists (select 1 from slice where name = 'phase two: B|1')""")


def test_the_kernel_log_is_on_the_timeline():
    trace_quiet_log_lines()
    trace = record("-e @log -- sh -c 'echo \"<7>a quiet line\" >/dev/kmsg'")
    line, = trace.slices("a quiet line")
    event, = [event for event in trace.select("console")
              if event.fields["msg"].startswith("a quiet line")]
    equal((line.track, line.start), ("Kernel log", event.time))


def proc_value(path, key):
    return next(int(line.split()[1]) for line in read(path).splitlines()
                if line.split()[0] == key)


def test_counters():
    faults = proc_value("/proc/vmstat", "pgfault")
    recorder = Recorder("-e @counters --poll-every 100ms")
    time.sleep(0.2)
    ballast = b"x" * (32 << 20)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as loop:
        loop.bind(("127.0.0.1", 0))
        loop.sendto(bytes(5000), loop.getsockname())
    sh("dd if=/dev/zero of=file bs=1M count=1 oflag=direct status=none")
    time.sleep(0.3)
    trace = recorder.finish()
    polls = trace.payloads("sys_stats")

    assert len(polls) >= 4
    equal((polls[0].meminfo[0].key, polls[0].meminfo[0].value),
          (1, proc_value("/proc/meminfo", "MemTotal:")))
    equal(len(polls[-1].cpu_stat), len(os.sched_getaffinity(0)))
    assert 5000 < trace.counter("lo sent")[-1] < 5100
    assert max(after.write_sectors - before.write_sectors for before, after
               in zip(polls[0].disk_stat, polls[-1].disk_stat)) >= 2048

    sizes = [process.rss_anon_kb for poll in trace.payloads("process_stats")
             for process in poll.processes if process.pid == os.getpid()]
    assert abs(sizes[-1] - sizes[0] - len(ballast) // 1024) < 4096, sizes

    def counter(name):
        return ("from counter c join counter_track t on t.id = c.track_id "
                f"where t.name = '{name}'")
    trace.ask_importer(
        "counters",
        vmstat=f"(select min(value) {counter('pgfault')}) between {faults} "
               f"and {proc_value('/proc/vmstat', 'pgfault')}",
        **{f"has_{index}": f"exists (select 1 {counter(name)})"
           for index, name in enumerate((
               "MemFree", "cpu.times.idle_ns", "psi.io.some", "mem.rss.anon",
               "lo sent"))})


def test_energy_where_the_machine_has_it():
    os.makedirs("class/powercap/rapl:0")
    os.chdir("class/powercap/rapl:0")
    write("name", "package-0")
    write("max_energy_range_uj", 1000)
    write("energy_uj", 900)
    os.chdir("../../..")

    trace = record(
        "-e counters/energy -- "
        "sh -c 'echo 50 >class/powercap/rapl:0/energy_uj'",
        prefix="unshare -m sh -c 'mount -B class /sys/class; exec \"$@\"' -")
    readings = trace.counter("package-0 (rapl:0/energy_uj)")
    equal((readings[0], readings[-1]), (0, 150))


main()
