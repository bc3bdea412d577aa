#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Every task is named, whatever its lifetime and wherever the recorder is."""

import os

from harness import equal, main, read, sh, slow, spawn, wait_until, write
from recorder import Recorder, record


def assert_all_named(trace):
    threads = trace.threads()
    assert trace.select("sched_switch")
    for event in trace.select("sched_switch"):
        tid, name = event.fields["next_pid"], event.fields["next_comm"]
        assert name != "<unknown>" and (tid == 0 or tid in threads), event


def names_run(trace, tid):
    return list(dict.fromkeys(event.fields["next_comm"] for event in
                              trace.select("sched_switch", next_pid=tid)))


def test_tasks_from_before_the_start():
    sleeper = spawn("setpriv --reuid=1234 sleep 1000 0.5")
    wait_until(lambda: read(f"/proc/{sleeper.pid}/comm") == "sleep")
    trace = record("-t 100ms")

    found = trace.process("sleep", "1000", "0.5")
    equal((found.pid, found.ppid, found.uid, found.is_kthread),
          (sleeper.pid, os.getpid(), 1234, False))
    kthreadd = trace.processes()[2]
    equal((list(kthreadd.cmdline), kthreadd.is_kthread), (["kthreadd"], True))
    assert_all_named(trace)
    trace.ask_importer("before", parent=f"""
        (select parent.pid from process join process parent
         on parent.upid = process.parent_upid
         where process.cmdline = 'sleep 1000 0.5') = {os.getpid()}""")


def test_short_lives():
    trace = record("-- sh -c 'env true \"a b\" c \"\"; workload forks 50; "
                   "workload threads north south'")
    assert_all_named(trace)

    assert trace.process("true", "a b", "c", "")
    equal(sum(list(process.cmdline) == ["workload", "forks", "50"]
              for process in trace.processes().values()), 51)
    leader = trace.process("workload", "threads", "north", "south").pid
    equal({thread.name for thread in trace.threads().values()
           if thread.tgid == leader}, {"workload", "north", "south"})
    trace.ask_importer(
        "short_lives",
        forks="(select count(*) from process "
              "where cmdline = 'workload forks 50') = 51",
        threads=f"""(select count(*) from thread join process using (upid)
                     where pid = {leader}) = 3""")


def test_an_orphan_brings_no_parent_back():
    trace = record("-- sh -c \"sh -c '(sleep 1; exec true orphan) &'; "
                   "sleep 2\"")
    orphan = trace.process("true", "orphan")
    equal(orphan.ppid, 1)
    trace.ask_importer("orphan", no_ghost="""not exists (
        select 1 from process where pid > 0 and name is null)""")


def test_names_are_only_bytes():
    trace = record(r"""-- workload threads "$(printf 'a\033[2J\377\nb')" """
                   "sixteen-and-more-bytes")
    names = {thread.name for thread in trace.threads().values()}
    assert {b"a\033[2J\377\nb", "sixteen-and-mor"} <= names, names
    trace.ask_importer("odd_names")


def test_a_long_command_line_is_cut():
    trace = record("-- sh -c 'exec env true $(seq 3000)'")
    cmdline, = [list(process.cmdline) for process in trace.processes().values()
                if process.cmdline[0] == "true"]
    equal(cmdline[:1000], ["true", *map(str, range(1, 1000))])
    equal(cmdline.pop(), "[cut]")
    assert len("\0".join(cmdline)) <= 4096


def test_exec_by_another_thread():
    # From the disk, so that the exec sleeps after it has changed the tid.
    sh("cp $(command -v workload) cold; sync cold; "
       "dd of=cold oflag=nocache conv=notrunc count=0 status=none </dev/null")
    trace = record("-- workload thread-exec ./cold pingpong 20")
    change, = [event for event in trace.select("sched_process_exec")
               if event.fields["pid"] != event.fields["old_pid"]]

    assert not [event for event in trace.events
                if event.pid == change.fields["old_pid"]
                and event.name == "sched_waking"
                and event.time > change.time + 50e6]
    equal(list(trace.processes()[change.fields["pid"]].cmdline),
          ["./cold", "pingpong", "20"])
    waits, reasons = (sum(event.pid == change.fields["pid"] for event in each)
                      for each in (trace.select("sched_switch", prev_state=2),
                                   trace.select("sched_blocked_reason")))
    assert waits == reasons > 0, (waits, reasons)
    assert_all_named(trace)
    trace.ask_importer("thread_exec", old_thread_ends=f"""
        (select max(ts + dur) from sched join thread using (utid)
         where tid = {change.fields["old_pid"]}) < {change.time + 10**8}""")


def test_a_reused_pid():
    recorder = Recorder()
    with recorder.frozen():
        for name in "first", "second":
            os.symlink("/bin/sleep", name)
            write("/proc/sys/kernel/ns_last_pid", 29999)
            equal((child := spawn(f"./{name} 0.01")).pid, 30000)
            child.wait()
    trace = recorder.finish()

    equal([name for name in names_run(trace, 30000)
           if name in ("first", "second")], ["first", "second"])
    trace.ask_importer("reused_pid", two_processes="""
        (select group_concat(name) from process where pid = 30000)
        = './first,./second'""")


def test_pid_namespaces():
    trace = record("-- unshare -pf sh -c 'workload threads inner; true'")
    process = trace.process("workload", "threads", "inner")
    thread, = [each for each in trace.threads().values()
               if each.name == "inner"]
    equal((list(process.nspid), list(thread.nstid), thread.tgid),
          ([2], [3], process.pid))
    trace.ask_importer("namespaces")


def test_from_inside_a_container():
    before = read("/proc/uptime").split()[0]
    trace = record("-- sleep 0.1",
                   "unshare -pfnT --mount-proc --boottime 100000")
    assert_all_named(trace)
    assert trace.processes()[os.getpid()].cmdline[0].endswith("python3")
    assert 0 < trace.events[0].time / 1e9 - float(before) < 1000
    trace.ask_importer("container")


@slow
def test_lost_identity_is_dumped_again():
    recorder = Recorder("-b 32K -e sched_wakeup")
    with recorder.frozen():
        sh("taskset 1 sh -c 'long=$(seq 1000); for i in $(seq 64); do "
           "/bin/true \"$long\"; done; workload forks 40'")
        sleeper = spawn("taskset 1 sleep 999")
        wait_until(lambda: read(f"/proc/{sleeper.pid}/comm") == "sleep")
    trace = recorder.finish()

    assert not trace.select("sched_process_exec", pid=sleeper.pid,
                            filename=sh("command -v sleep"))
    equal(trace.process("sleep", "999").pid, sleeper.pid)
    equal(sum(loss.count for loss in trace.losses), trace.summary["lost"])


main()
