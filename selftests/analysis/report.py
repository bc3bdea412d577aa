#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The report and the dump, of traces whose every figure is known."""

from asking import ask, dump, report
from harness import equal, main
from scenes import ages, slow_fsync, spikes
from traces import (LINUX, MS, PREEMPTED, SLEEPING, START, kernel, save, span,
                    switch, wake)

USES = "running", "runnable", "throttled", "io", "blocked"


def times(options=""):
    return {each["process"]: [each[f"{use}_ns"] / MS for use in USES]
            for each in report(options)["processes"]}


def findings(summary):
    return {each["kind"]: each["text"] for each in summary["findings"]}


def test_a_slow_fsync():
    save(*slow_fsync())
    summary = report()
    equal(times(), dict(db=[31, 3, 0, 0, 66], jbd2=[6, 1, 0, 63, 0]))

    stall = summary["stalls"][0]
    equal((stall["thread"], stall["function"], stall["duration_ns"]),
          ("db", "jbd2_log_wait_commit", 66 * MS))
    equal([(link.get("thread"), link.get("function"), link.get("interrupt"))
           for link in stall["chain"]],
          [("jbd2", "wait_on_buffer", None), (None, None, True)])
    equal([(each["function"], each["io_ns"])
           for each in summary["blocking_functions"]],
          [("jbd2_log_wait_commit", 0), ("wait_on_buffer", 63 * MS)])

    file, = summary["files"]
    equal([file[key] for key in ("count", "median_ns", "p99_ns", "worst_ns")],
          [4, 2 * MS, 72 * MS, 72 * MS])
    equal([(each["device"], each["written_bytes"])
           for each in summary["devices"]], [("vda", 1 << 20)])
    equal(findings(summary), dict(
        fsync="78.0 ms of the 78.0 ms that threads were held up (100%): "
              "db[10] waiting for fsyncs of /db/wal, mostly waiting for the "
              "journal (jbd2_log_wait_commit) of jbd2[20], which waited for "
              "the disk, while dd[30] was writing. That was 4 waits, of up "
              "to 72.0 ms. Sync less often, or use a faster or quieter disk."))


def test_throttling_is_apart_from_contention():
    save(*spikes())
    equal(times(), dict(api=[18, 2, 80, 0, 0], hog=[50, 0, 0, 0, 0],
                        web=[5, 30, 0, 0, 0]))
    equal(findings(report()), dict(
        throttled="80.0 ms of the 112 ms that threads were held up (71%): "
                  "api[10] throttled by the CPU quota of "
                  "/system.slice/api.service. Raise that limit.",
        contention="30.0 ms of the 112 ms that threads were held up (27%): "
                   "web[20] waiting for a CPU held by hog[30]. Give it more "
                   "CPUs, or a higher priority."))


def test_a_longer_wait_hides_no_quota():
    save(*spikes(), wake(101 * MS, 0, 10), switch(101 * MS, 0, 0, 30),
         switch(102 * MS, 30, PREEMPTED, 10),
         switch(103 * MS, 10, PREEMPTED, 30),
         wake(150 * MS, 30, 10), switch(200 * MS, 30, SLEEPING, 10))
    found = findings(report("--top 1"))
    assert found["throttled"].startswith("80.0 ms of"), found
    assert "held by hog[30]" in found["contention"], found
    assert "of up to 97.0 ms" in found["contention"], found


def test_the_worst_fsync_outranks_many_quick_ones():
    save(*slow_fsync(), *(span(ms * MS, (ms + 9) * MS, 2, "fsync", "fsync",
                               path="/log", tid=10)
                          for ms in range(100, 300, 10)))
    equal([file["path"] for file in report()["files"]], ["/db/wal", "/log"])


def test_the_critical_path():
    """Two compilers run at once, and the linker waits for the slower."""
    def child(pid, name, cpu, start, end):
        return [kernel(start * MS, 10, task_newtask=dict(pid=pid, comm=name)),
                switch(start * MS + 1, 0, 0, pid, cpu),
                kernel(end * MS, pid, cpu, sched_process_exit=dict(pid=pid)),
                wake(end * MS, pid, 10, cpu),
                switch(end * MS, pid, 32, 0, cpu),
                switch(end * MS + 1, 0, 0, 10),
                switch((end + 1) * MS, 10, 32 if end == 99 else SLEEPING, 0)]

    save(LINUX, kernel(0, 1, task_newtask=dict(pid=10, comm="make")),
         switch(0, 0, 0, 10), switch(2 * MS, 10, SLEEPING, 0),
         *child(11, "cc", 1, 1, 20), *child(12, "cc", 2, 1, 39),
         *child(13, "ld", 1, 40, 99),
         kernel(100 * MS, 10, sched_process_exit=dict(pid=10)))

    job = report()["job"]
    equal([(each["pid"], each["duration_ns"] / MS)
           for each in job["critical_path"]], [(13, 59), (12, 38), (10, 3)])
    equal([(each["name"], each["count"], round(each["running_ns"] / MS))
           for each in job["executables"]][:2], [("ld", 1, 59), ("cc", 2, 57)])
    equal([each["pid"] for each in job["longest"]], [13, 12, 11])
    equal([job["parallelism"][step] for step in (5, 18, 50)], [2, 1, 1])
    assert "ld[13] is a serial step" in ask("report").decode()


def test_a_job_that_begins_after_the_window():
    """Its processes are given threads that ran before they were forked."""
    save(*(switch(0, 0, 0, 50 + cpu, cpu) for cpu in range(3)),
         *(kernel(100, parent, task_newtask=dict(pid=pid))
           for parent, pid in ((10, 11), (11, 12), (11, 13))),
         *(dict(timestamp=START + 200, thread_descriptor=dict(
             pid=11 + cpu, tid=50 + cpu, thread_name="a"))
           for cpu in range(3)),
         kernel(300, 0, cpu_idle={}))
    equal(report("--end 40ns")["job"]["duration_ns"], 0)


def test_sums_stop_at_their_limit():
    save(*ages())
    summary, most = report(), 2**63 - 1
    equal(summary["blocking_functions"][0]["io_ns"], most)
    equal(summary["files"][0]["worst"]["writers"][0]["io_ns"], most)
    wait, = summary["latencies"]
    equal(wait["throttled_ns"], wait["duration_ns"])


def test_filters():
    save(*spikes())
    for options in ("--pid 10", "-p ' 10, 99'", "--comm 'a*'", "--cgroup api",
                    "--cgroup /sys/fs/cgroup/system.slice/"):
        equal(list(times(options)), ["api"])
        equal({each["tid"] for each in
               dump(f"-e sched/sched_switch {options}")}, {0, 10})
    equal(times("--cgroup /api.service"), {})
    equal(times("--start 40ms --end 0.052s"),
          dict(api=[0, 0, 12, 0, 0], web=[2, 10, 0, 0, 0],
               hog=[10, 0, 0, 0, 0]))
    equal([each["time_ns"] / MS
           for each in dump("-C 1 --start 1ms --end 50ms")], [50])


def test_folded_stacks():
    save(*slow_fsync())
    equal(ask("report --folded"), b"db;main;commit 6\ndb;main;parse 3\n")
    equal(ask("report --folded --end 1ms"), b"db;main;commit 2\n")


def test_a_dump_reads_well():
    save(*slow_fsync())
    equal([" ".join(line.split()) for line in
           ask("dump --start 11ms --end 11ms1ns").decode().splitlines()],
          ["0.011000000 0 db 10 sched_switch prev_state=D next_comm=\"\" "
           "next_pid=20 next_prio=0",
           "0.011000000 0 db 10 sched_blocked_reason pid=10 "
           "caller=jbd2_log_wait_commit io_wait=0"])


main(needs_module=False)
