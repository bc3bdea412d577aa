#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""A cut says what the same window of its original says, and nothing else."""

import glob
import os
import random

from asking import ask, dump, report, rows, samples
from harness import BUILD, TESTS, equal, main, read, sh
from recordings import covered, recorded
from series import figures, importer_errors, origin, refusal, same
from traces import (CLEARED, MS, START, event, generic, interned, kernel,
                    marker, process, random_schedule, sample, save, sleep,
                    stacks, track, woken)

PROGRAMS = f"{TESTS}/../programs/traces"


def cut(options, path="ringside.pftrace"):
    ask(f"cut {path} {options} -o out")
    return "out"


def windows(path, seed, count):
    choose, length = random.Random(seed), report(path=path)["duration_ns"]
    for _ in range(count):
        start, end = sorted(choose.sample(range(length), 2))
        yield f"--start {start}ns --end {end}ns"


def check_windows(path, seed, count):
    for window in windows(path, seed, count):
        print("#", path, window)
        same(figures(path=cut(window, path)), figures(window, path))


def save_covered(end, *packets):
    save(*covered(end * MS, origin(), *packets))


def contents(path):
    with open(path, "rb") as file:
        return file.read()


def test_random_windows_of_random_schedules():
    for seed in range(8):
        steps = [step._replace(time=START + index * 1000 * (index > 5))
                 for index, step in enumerate(random_schedule(seed, 500))]
        save(*recorded(steps, "ours", random.Random(seed), holes=seed % 2))
        check_windows("ringside.pftrace", seed, 3)


def test_random_windows_of_real_programs():
    for path in sorted(glob.glob(f"{PROGRAMS}/*.gz")):
        check_windows(path, 1, 2)


def test_the_finding_follows_waits_past_the_end():
    for name in ("dns", "nginx", "postgres-lock", "postgres-commit",
                 "redis-command", "redis-fsync", "deadlock"):
        path = f"{PROGRAMS}/{name}.pftrace.gz"
        for window in windows(path, 1, 1):
            equal(report("--strict", cut(window, path))["findings"][0]["text"],
                  report(window, path)["findings"][0]["text"])


def test_all_of_a_trace_and_a_cut_of_a_cut():
    path = f"{PROGRAMS}/make.pftrace.gz"
    whole, copy = report(path=path), report(path=cut("-z", path))
    for key in "events", "trace_start_ns", "findings", "job":
        equal(copy[key], whole[key])

    ask(f"cut {path} --start 100ms --end 900ms -o - >first")
    same(figures(path=cut("--start 200ms --end 500ms", "first")),
         figures("--start 300ms --end 600ms", path))
    ask(f"cut {path} --start 700ms -o second")
    same(figures("--strict", "second first"), figures("--start 100ms", path))


def test_released_traces():
    for path in samples("released/*/*.pftrace"):
        check_windows(path, 2, 1)


def test_other_traces_are_cut_or_refused():
    reasons = {"android-nia": "packets with field", "chrome": "another clock",
               "systing": "switches missing"}
    for name, reason in reasons.items():
        path, = samples(f"public/{name}*.pftrace")
        assert reason in refusal(f"cut {path} -o out")
        assert not os.listdir(), os.listdir()

    path, = samples("public/tokio-small.pftrace")
    equal(dump("-e begin,end,instant", cut("", path)),
          dump("-e begin,end,instant", path))
    check_windows(*samples("perfetto56.pftrace"), 1, 1)


def test_the_importer_finds_no_fault():
    for name in "make", "postgres-commit":
        path = f"{PROGRAMS}/{name}.pftrace.gz"
        for window in windows(path, 3, 1):
            equal(importer_errors(cut(f"{window} -z", path)), [])
    equal(importer_errors(cut("--comm postgres --redact", path)), [])
    path, = samples("released/*/profiles.pftrace")
    equal(importer_errors(cut("--start 700ms --end 1500ms", path)), [])


def test_a_waking_on_the_way_to_sleep_at_either_end():
    save_covered(
        100, process(10, "app"), sleep(0), sleep(0, into=10),
        woken(10 * MS, 10, "timer"), sleep(11 * MS, "futex"),
        sleep(50 * MS, into=10))
    for window, runnable in ("--end 30ms", 19), ("--start 30ms", 20):
        total = report(path=cut(window))["total"]
        equal((total["runnable_ns"], total["sleeping_ns"]), (runnable * MS, 0))


def test_open_markers_begin_again_in_their_order():
    inner = marker(2 * MS, 10, "B|10|inner")
    inner["ftrace_events"]["cpu"] = 1
    save_covered(
        100, process(10, "app"), inner, marker(MS, 10, "B|10|outer"),
        marker(3 * MS, 10, "B|10|over"), marker(4 * MS, 10, "E|10"),
        marker(5 * MS, 10, "S|10|fetch|7"), marker(6 * MS, 10, "C|10|n|1"),
        marker(7 * MS, 10, "C|10|n|2"), marker(20 * MS, 10, "E|10"),
        marker(30 * MS, 10, "E|10"), marker(40 * MS, 10, "F|10|fetch|7"),
        marker(50 * MS, 10, "B|10|inner"), marker(55 * MS, 10, "E|10"))
    cut("--start 10ms")
    equal(sorted((row["resolved"]["name"], round(row["dur"] / MS)) for row in
                 rows("process_func_data", "--width 0", "out")),
          [("fetch", 30), ("inner", 5), ("inner", 10), ("outer", 20)])
    assert b"C|10|n|2" in contents("out") and b"n|1" not in contents("out")
    # One that began earlier is no request of the window's.
    equal(report("--slice inner", "out")["subject"]["requests"]["count"], 1)


def test_no_name_from_outside_the_window():
    def named(time, iid, name):
        mark = event(time * MS, 5, "TYPE_INSTANT")
        mark["track_event"]["name_iid"] = iid
        return dict(mark, interned_data=dict(
            event_names=[dict(iid=iid, str=name)] if name else []))

    def file(time, number, path):
        return (dict(timestamp=START, inode_file_map=dict(
            entries=[dict(inode_number=number, paths=[path])])),
            kernel(time * MS, 10, ext4_da_write_begin=dict(ino=number, len=9)))

    save_covered(
        100, CLEARED, process(10, "app"), process(11, "SECRET-gone"),
        kernel(MS, 0, sched_process_free=dict(pid=11)), track(5, "marks"),
        track(6, "SECRET-track"), event(MS, 6, "TYPE_INSTANT", "x"),
        named(1, 1, "SECRET-early"), named(2, 2, "again"), named(20, 2, None),
        *file(3, 1, "/SECRET"), *file(30, 2, "/kept"),
        sleep(0), sleep(MS, "SECRET-call"), named(90, 3, "SECRET-late"))
    assert b"SECRET" not in contents(cut("--start 10ms --end 50ms"))
    equal([each["name"] for each in dump("-e instant", "out")], ["again"])
    equal(report(path="out")["files"][0]["path"], "/kept")


def test_heaps_count_from_the_start_of_the_window():
    def heap(time, allocated):
        return dict(
            timestamp=START + time * MS, trusted_packet_sequence_id=2,
            profile_packet=dict(process_dumps=[dict(pid=10, samples=[
                dict(callstack_id=1, self_allocated=allocated)])]))

    save_covered(100, dict(CLEARED, interned_data=stacks("main;grow")),
                 process(10, "app"), heap(5, 1000), heap(20, 1300),
                 heap(90, 9000))
    equal(ask(f"report {cut('--start 10ms --end 50ms')} --folded=heap"),
          b"app;main;grow 300\n")


def test_a_filter_keeps_the_schedule_and_drops_the_rest():
    def task(pid, name, argument, cpu):
        tree = process(pid, name)
        tree["process_tree"]["processes"][0]["cmdline"] += [argument]
        return (tree, generic(0, pid, "task_cgroup", pid=pid,
                              path=f"/system.slice/{name}.service"),
                sleep(0, cpu=cpu), sleep(0, into=pid, cpu=cpu),
                kernel(MS, pid, sched_process_exec=dict(
                    pid=pid, filename=f"/{argument}/{name}")),
                marker(2 * MS, pid, f"I|{pid}|{argument}"),
                sample(3 * MS, pid, cpu + 1),
                track(pid, thread=dict(pid=pid, tid=pid)),
                track(pid + 100, "fsync", parent_uuid=pid),
                event(4 * MS, pid + 100, "TYPE_SLICE_BEGIN", argument))

    save_covered(
        10, dict(CLEARED, interned_data=stacks("mine", "SECRET")),
        dict(interned_data=dict(event_names=interned(["SECRET"]))),
        *task(10, "app", "MINE", 0), *task(20, "other", "SECRET", 1),
        dict(process_tree=dict(omissions=[dict(cause="kprobes-disarmed")])))
    for wanted in "-p 10", "--comm 'a*'", "--cgroup app":
        kept = contents(cut(wanted))
        equal((kept.count(b"MINE"), kept.count(b"SECRET")), (4, 0))
        same(figures(wanted, "out"), figures(wanted))
        whole = report(path="out")
        equal(whole["findings"], report(wanted)["findings"])
        equal(whole["omissions"][0]["cause"], "kprobes-disarmed")
        equal({each["process"]: each["running_ns"]
               for each in whole["processes"]},
              dict(app=10 * MS, other=10 * MS))


def test_a_reused_pid_is_another_task():
    def holder(time, name):
        tree = dict(process(10, name), timestamp=START + time + 1)
        return (kernel(time, 1, task_newtask=dict(pid=10, comm=name)), tree,
                marker(time + MS, 10, f"I|10|mark of {name}"),
                kernel(time + 2 * MS, 0, sched_process_free=dict(pid=10)))

    save_covered(20, *holder(MS, "first"), *holder(10 * MS, "second"))
    equal([each["args"]["buf"] for each in
           dump("-e print", cut("--comm second"))], ["I|10|mark of second\n"])


def test_redaction():
    path = f"{PROGRAMS}/postgres-commit.pftrace.gz"
    window = "--start 100ms --end 300ms"
    assert b"pg_wal" in contents(cut(window, path))
    plain = figures(path="out")
    said = refusal(f"cut {path} {window} --redact -o hidden", 0)
    assert "redacted, keeping times" in said, said
    assert b"pg_wal" not in contents("hidden")
    equal(figures(path="hidden")["threads"], plain["threads"])
    equal(report(path="hidden")["findings"][0]["kind"],
          report(path="out")["findings"][0]["kind"])
    assert b"Redacted" in ask(f"report {cut('--start 50ms', 'hidden')}")


def test_a_time_of_day():
    noon = 1798718400 * 10**9
    save_covered(5000, dict(clock_snapshot=dict(clocks=[
        dict(clock_id=1, timestamp=noon), dict(clock_id=6, timestamp=START)])))
    whole = report(path=cut("--start 12:00:01 --end 12:00:03.5"))
    equal((whole["trace_start_ns"], whole["duration_ns"]),
          (START + 1000 * MS, 2500 * MS))
    assert b"12:00:01.000" in ask("report out")


def test_refusals_leave_no_file():
    save_covered(10, process(10, "app"))
    before = contents("ringside.pftrace")
    os.symlink("ringside.pftrace", "link")
    for arguments, reason, status in (
            ("", "needs -o", 2),
            ("-o link", "cannot be the output", 2),
            ("-o - >>ringside.pftrace", "cannot be the output", 2),
            ("--start 1s -o out", "window is empty", 1),
            ("--start 2ms --end 1ms -o out", "must come after", 2),
            ("--comm nobody -o out", "matches no task", 1),
            ("- -o out", "save it as a file first", 1),
            ("-o missing/out", "cannot write missing/out", 1),
            ("-o /dev/full", "No space left", 1),
            ("--json -o out", "takes no --json", 2)):
        said = refusal(f"cut {arguments}", status)
        assert reason in said, said
    equal(sorted(os.listdir()), ["link", "ringside.pftrace"])
    equal(contents("ringside.pftrace"), before)


def test_memory_does_not_grow_with_the_events():
    def peak(events):
        """In KiB. The sanitiser would otherwise hold on to what is freed."""
        sh(f"{BUILD}/../selftests/bench/generate {events} >big")
        sh("ASAN_OPTIONS=quarantine_size_mb=0 env time -f %M -o peak "
           "ringside cut big --start 1ms -o out 2>/dev/null")
        return int(read("peak")), os.path.getsize("out") // 1024

    (small, small_file), (large, large_file) = peak(300000), peak(1200000)
    print(f"# {small} KiB for {small_file} KiB, {large} for {large_file}")
    assert large - small < (large_file - small_file) / 4


main(needs_module=False)
