#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""How the reading verbs take workloads, containers' pids and times of day."""

import datetime
import os
import subprocess

from asking import TRACE, ask, dump, report, rows
from harness import equal, main, read
from recordings import covered
from scenes import slow_fsync
from story import Story
from traces import (MS, START, generic, kernel, marker, process, save, span,
                    subject, switch, track)

SECOND = 1000 * MS
CONTAINER = "0123456789ab" + "c" * 52
CGROUPS = {
    10: "/system.slice/system-postgresql.slice/postgresql@15-main.service",
    11: "/system.slice/system-postgresql.slice/postgresql@15-main.service/a",
    20: f"/machine.slice/libpod-{CONTAINER}.scope/container",
    30: "/jobs/[a]", 40: "/jobs/a"}


def run(arguments):
    result = subprocess.run(f"ringside {arguments}", shell=True, text=True,
                            capture_output=True)
    return result.returncode, result.stderr


def pids(options=""):
    return sorted(each["pid"] for each in report(options)["processes"])


def fleet(*more):
    """Each process runs for as many milliseconds as its pid."""
    story = Story(100)
    for pid, path in CGROUPS.items():
        story.process(pid, f"p{pid}")
        story.add(generic(0, pid, "task_cgroup", pid=pid, path=path))
        story.wait(pid, pid, None, "read")
    save(*story.told(), *more)


def test_cgroup_takes_any_names_of_workloads():
    fleet()
    equal(pids("--cgroup postgresql"), [10, 11])
    equal(pids("--cgroup 0123456789ab --cgroup /jobs"), [20, 30, 40])
    equal(pids("--cgroup 'post*,machine'"), [10, 11, 20])
    equal({each["tid"] for each in dump("-e sleeper --cgroup postgresql")},
          {10, 11})
    equal(run("report --cgroup ''")[0], 2)


def test_a_name_that_matches_nothing_gets_the_nearest():
    fleet()
    for verb in "report", "dump":
        status, said = run(f"{verb} --cgroup /jobs,/x --cgroup postgersql")
        equal(status, 0)
        assert ("--cgroup postgersql matches no task of the trace; did you "
                "mean postgresql@15-main.service, ") in said, said
        assert "--cgroup /x " in said and "--cgroup /jobs " not in said


def test_the_recorded_filter_is_what_it_matched():
    def whole():
        return round(report()["subject"]["whole_ns"] / MS)

    def matched(path):
        return dict(process_tree=dict(subject=dict(matched_cgroups=[path])))

    fleet(subject(cgroup="postgresql"))
    by_name = whole()
    fleet(subject(cgroup="x"), matched(CGROUPS[10]))
    equal(whole(), by_name)
    fleet(subject(cgroup="x"), matched("/jobs/[a]"), matched(CGROUPS[20]))
    equal((by_name, whole()), (21, 50))


def test_the_table_of_workloads():
    fleet()
    equal([(each["name"], each["threads"], each["running_ns"] / MS)
           for each in report()["workloads"]],
          [("(unknown)", 1, 100), ("/jobs/a", 1, 40), ("/jobs/[a]", 1, 30),
           ("postgresql@15-main.service", 2, 21), ("0123456789ab", 1, 20)])
    assert b"Units and containers" in ask("report")
    assert b"Units and containers" not in ask("report --cgroup postgresql")


def test_a_crowded_report_fits_one_screen():
    story = Story(100)
    story.command(50, "make")
    for pid in range(51, 60):
        story.fork(1, 50, pid, "cc")
        story.add(generic(2, pid, "task_cgroup", pid=pid, path=f"/{pid}"))
        story.exit(90, pid)
    save(*slow_fsync(), *story.told(), subject(host="db1"),
         generic(3, 10, "in_irq", name="eth0", us=100),
         dict(process_tree=dict(omissions=[dict(cause=f"c{number}")
                                           for number in range(9)])))
    lines = ask("report").decode().splitlines()
    assert len(lines) <= 50 and "do not fit" in lines[-1], lines
    assert any(line.startswith("Units and containers") for line in lines)


def contained(boot_id, namespace):
    """The host's 100 is 2 in the reader's namespace, and 1 in one below."""
    story = Story(100)
    for pid in 2, 7, 100, 200:
        story.process(pid, f"p{pid}", threads=[pid + 1] * (pid == 100))
    save(*story.told(), subject(boot_id=boot_id), dict(process_tree=dict(
        processes=[dict(pid=100, nspid=[2, 1], pid_namespaces=[namespace, 5]),
                   dict(pid=200, nspid=[2], pid_namespaces=[6])],
        threads=[dict(tid=101, tgid=100, nstid=[3, 7])])))


def test_a_pid_is_that_of_the_readers_container():
    boot_id = read("/proc/sys/kernel/random/boot_id")
    namespace = os.stat("/proc/self/ns/pid").st_ino
    contained(boot_id, namespace)
    equal(pids("-p 2"), [100])
    assert "pid 2 of this container is the host's 100" in run("report -p 2")[1]
    equal({each["pid"] for each in dump("-p 2 -e process")}, {100})
    equal({each["tid"] for each in dump("-p 3 -e thread")}, {101})
    equal((pids("-p 7"), run("report -p 7")[1]), ([7], ""))

    for others in ("another boot", namespace), (boot_id, 4):
        contained(*others)
        equal(pids("-p 2"), [2])


def clocks(seconds, wall):
    since = round(datetime.datetime.fromisoformat(wall).timestamp() * 1000)
    return dict(clock_snapshot=dict(clocks=[
        dict(clock_id=6, timestamp=START + seconds * SECOND),
        dict(clock_id=1, timestamp=since * MS)]))


def minutes(*readings, length=120):
    """A trace from 5:30 east of UTC, with a marker every ten seconds."""
    save(*covered(length * SECOND, *readings, process(10, "db"),
                  switch(0, 0, 0, 10),
                  dict(system_info=dict(timezone_off_mins=330)),
                  subject(host="db\x1b1", boot_id="5f0c"),
                  *(marker(at * SECOND, 10, f"I|10|{at}")
                    for at in range(0, 120, 10))))


def window(options):
    summary = report(options)
    return summary["start_ns"] / SECOND, summary["duration_ns"] / SECOND


def test_the_report_says_where_and_when():
    minutes(clocks(1, "2026-12-31T23:59:21.250+05:30"))
    equal([report()[key] for key in ("host", "boot_id", "trace_start_time")],
          ["db\x1b1", "5f0c", "2026-12-31T23:59:20.250+05:30"])
    equal(ask("report").decode().splitlines()[1],
          r"Recorded from 2026-12-31 23:59:20.250+05:30 on db\x1b1, boot 5f0c")
    save(*slow_fsync())
    equal([report()[key] for key in ("host", "boot_id", "trace_start_time")],
          [None] * 3)


def test_times_of_day_across_midnight():
    minutes(clocks(0, "2026-12-31T23:59:20+05:30"))
    equal(window("--start 23:59:50.5 --end 0:00:10"), (30.5, 19.5))
    equal(window("--start '2027-01-01 00:00' --end 50s"), (40, 10))
    equal(window("--start 2026-12-31T18:30:00Z --end 13:31-0500"), (40, 60))
    equal(window("--start 23:59 --end 00:02"), (0, 120))
    equal([each["time_ns"] / SECOND for each in
           dump("-e print --start 00:00 --end 00:00:15")], [40, 50])
    equal(len(rows("process_func_data", "--start 0:00:05 --end 0:00:25")), 2)


def test_times_of_day_across_steps_of_the_clock():
    minutes(clocks(0, "2026-12-31T14:00:00+05:30"),
            clocks(30, "2026-12-31T15:00:00+05:30"),
            clocks(90, "2026-12-31T15:00:40+05:30"))
    equal(window("--start 14:00:10 --end 15:00:10"), (10, 30))
    equal(window("--start 14:30"), (30, 90))
    equal(window("--start 15:00:50 --end 15:00:45"), (80, 15))
    assert "15:00:50 comes more than once" in run("report --start 15:00:50")[1]

    minutes(clocks(0, "1970-01-01T06:00:00+05:30"),
            clocks(30, "2026-12-31T15:00:00+05:30"))
    equal(window("--start 15:00:10"), (40, 80))
    equal(run("report --start 12:00")[0], 1)


def test_a_time_of_day_that_cannot_be():
    minutes(clocks(0, "2026-12-31T14:00:00+05:30"))
    for verb in "report", "dump", f"rows {TRACE} cpu_data":
        for option in ("--start 13:59", "--end 14:03",
                       "--start 2026-12-30T14:01", "--end 9999-01-01T14:01"):
            equal(run(f"{verb} {option}"), (1, (
                f"ringside: {option} is outside the trace, which runs from "
                "2026-12-31 14:00:00.000+05:30 to "
                "2026-12-31 14:02:00.000+05:30\n")))
    for text in "25:00", "14:3", "2026-02-30T14:00", "14:00 soon":
        status, said = run(f"report --start '{text}'")
        assert status == 2 and "is no time of day" in said, said
    assert "must come after" in run("report --start 14:01 --end 14:00:30")[1]
    minutes()
    assert "has no wall clock" in run("report --start 14:01")[1]


def test_our_own_writes_count_for_their_files():
    def write(dev, size):
        return generic(1, 10, "file_write", dev=dev, ino=257, pos=0, len=size,
                       direct=1)

    first, second = 45 | 256 << 44, 45 | 257 << 44
    save(process(10, "db"), write(first, 1 << 20), write(first, 2 << 20),
         write(second, 4096), track(1, "fsync"),
         span(2 * MS, 3 * MS, 1, "fsync /a", "fsync", path="/a", tid=10),
         kernel(4 * MS, 10, cpu_idle={}),
         dict(timestamp=START, inode_file_map=dict(
             block_device_id=first,
             entries=[dict(inode_number=257, paths=["/a"])])))
    equal([(each["path"], each["count"], each["written_bytes"])
           for each in report()["files"]],
          [("/a", 1, 3 << 20), ("(0:45) subvolume 257 inode 257", 0, 4096)])


main(needs_module=False)
