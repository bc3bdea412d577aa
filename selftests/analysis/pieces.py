#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The verbs that read take a series of files as one recording."""

import os
import random

from asking import ask, dump, report, rows, tracks
from harness import equal, main
from recordings import cover
from series import figures, part_of, piece, refusal, same
from traces import (MS, START, event, futex, interned, process,
                    random_schedule, save, sleep, span, track, woken)

BEGIN, END = "TYPE_SLICE_BEGIN", "TYPE_SLICE_END"


def schedule(seed):
    steps = random_schedule(seed, 600)
    length = steps[-1].time - START
    part_of(steps, "whole", 0, length)
    return steps, length


def times_in(steps, choose, count):
    """Some are those of events, which only one side may then have."""
    return sorted(step.time - START + choose.choice([0, 1])
                  for step in choose.sample(steps[20:-20:3], count))


def scheduling(files):
    return ask(f"dump {files} -e 'sched_*'")


def slices(files):
    return sorted((row["resolved"]["name"], row["start_ts"] // MS,
                   row["dur"] // MS) for row in
                  rows("process_func_data", "--as-drawn --width 0", files))


def test_pieces_in_any_order_are_the_unsplit_recording():
    for seed in range(6):
        (steps, length), choose = schedule(seed), random.Random(seed)
        edges = [0, *times_in(steps, choose, 4), length]
        files = [part_of(steps, f"piece{start}", start, end)
                 for start, end in zip(edges, edges[1:])]
        choose.shuffle(files)
        equal(scheduling(" ".join(files)), scheduling("whole"))
        same(figures("--strict", " ".join(files)), figures(path="whole"))


def test_overlaps_and_repeats_count_once():
    for seed in range(6):
        (steps, length), choose = schedule(seed), random.Random(seed)
        a, b, c, d = times_in(steps, choose, 4)
        files = [part_of(steps, f"snapshot{index}", *span, is_snapshot=True)
                 for index, span in enumerate(
                     [(0, b), (a, d), (b, c), (c, length)])] * 2
        choose.shuffle(files)
        equal(scheduling(" ".join(files)), scheduling("whole"))
        same(figures("--strict", " ".join(files)), figures(path="whole"))
    equal(report(path="whole whole"), report(path="whole"))


def test_a_series_ends_where_its_last_file_does():
    piece("a", 0, 20 * MS, is_snapshot=True)
    piece("b", 10 * MS, 30 * MS, sleep(31 * MS), sleep(32 * MS),
          cover(0, events=2), is_snapshot=True)
    equal(report(path="b")["duration_ns"], 20 * MS)
    equal(report(path="a b")["duration_ns"], 30 * MS)


def test_a_gap_is_unknown_and_fails_strict():
    def running(start):
        return sleep(start, state=0), sleep(start, into=10, state=0)

    piece("a", 0, 10 * MS, process(10, "app"), *running(0))
    piece("b", 40 * MS, 50 * MS, *running(40 * MS), is_snapshot=True)
    whole = report(path="b a")
    equal((whole["duration_ns"], whole["cpu_time_ns"]), (50 * MS, 20 * MS))
    equal({key: time for key, time in whole["total"].items() if time},
          dict(running_ns=20 * MS, unknown_ns=30 * MS))
    equal([each["cause"] for each in whole["omissions"]], ["gap"])
    assert "30.0 ms between a and b" in refusal("report a b --strict")

    assert "warning: no file covers" in refusal("cut a b -o joined", 0)
    same(figures(path="joined"), figures(path="a b"))
    assert "(gap)" in refusal("report joined --strict")
    assert "between two files" in refusal(
        "cut a b --start 15ms --end 30ms -o none")
    ask("cut a b --start 41ms -o late")
    ask("report late --strict")


def test_a_wait_across_a_seam_is_one_wait():
    piece("a", 0, 10 * MS, process(10, "app", threads=[11]),
          sleep(0, state=0), sleep(0, into=10, state=0),
          sleep(2 * MS, "futex", into=11))
    piece("b", 10 * MS, 20 * MS,
          sleep(10 * MS, state=0), sleep(10 * MS, into=11, state=0),
          woken(15 * MS, 10, "thread", futex(10, 8, True)))
    asleep, = (row for row in rows("process_thread_data", "--tid 10", "a b")
               if row["state"] == "S")
    equal((asleep["start_time"], asleep["dur"]), (2 * MS, 13 * MS))
    equal(report("-p 10", "a b")["stalls"][0]["chain"][0]["tid"], 11)


def test_a_slice_whose_end_is_in_no_file_stops_at_the_seam():
    def fsync(time):
        return event(time, 5, BEGIN, "fsync", "fsync", path="/wal", tid=10)

    piece("a", 0, 10 * MS, track(5, "fsync"), fsync(6 * MS))
    piece("b", 10 * MS, 90 * MS, track(5, "fsync"), fsync(20 * MS),
          event(21 * MS, 5, END))
    file, = report(path="a b")["files"]
    equal((file["count"], file["total_ns"]), (2, 5 * MS))
    assert file["worst"]["partial"], file


def test_snapshots_that_number_their_tracks_alike_stay_apart():
    piece("a", 0, 30 * MS, track(5, "left"), track(6, "right"),
          span(12 * MS, 25 * MS, 5, "both"), event(20 * MS, 6, BEGIN, "long"),
          is_snapshot=True)
    piece("b", 10 * MS, 50 * MS, track(6, "left"), track(5, "right"),
          span(12 * MS, 25 * MS, 6, "both"), span(20 * MS, 40 * MS, 5, "long"),
          is_snapshot=True)
    equal(slices("a b"), [("both", 12, 13), ("long", 20, 20)])
    equal({each["name"]: each["track"] for each in dump("-e begin", "a b")},
          dict(both="left", long="right"))


def test_sequences_stay_apart():
    for start, name in (0, "first"), (10 * MS, "second"):
        mark = event(start + MS, 5, "TYPE_INSTANT")
        mark["track_event"]["name_iid"] = 1
        piece(name, start, start + 10 * MS, track(5, "marks"), dict(
            mark, interned_data=dict(event_names=interned([name]))))
    equal([each["name"] for each in dump("-e instant", "first second")],
          ["first", "second"])


def test_a_truncated_piece_is_told():
    steps, length = schedule(1)
    part_of(steps, "a", 0, length // 2)
    part_of(steps, "b", length // 2, length)
    os.truncate("a", os.path.getsize("a") - 60)
    assert "a ends before its recording did" in refusal("report a b --strict")


def test_other_boots_and_hosts_are_refused():
    def clocks(wall):
        return dict(clock_snapshot=dict(clocks=[
            dict(clock_id=1, timestamp=wall), dict(clock_id=6, timestamp=1)]))

    piece("a", 0, MS, clocks(10**18))
    piece("rebooted", MS, 2 * MS, boot="boot-2")
    piece("elsewhere", MS, 2 * MS, boot="boot-2", host="db2")
    piece("old", MS, 2 * MS, clocks(10**18), boot=None, host=None)
    piece("older", MS, 2 * MS, clocks(10**17), boot=None, host=None)
    piece("nameless", MS, 2 * MS, boot=None, host=None)
    for verb in "report", "dump", "tracks", "cut -o out":
        assert "different boots" in refusal(f"{verb} a rebooted")
    assert "hosts db1 and db2" in refusal("report a elsewhere")
    assert "by their clocks" in refusal("report a older")
    assert "nothing in them shows" in refusal("report a nameless")
    equal(report(path="a old")["duration_ns"], 2 * MS)


def test_the_arguments():
    piece("a", 0, 10 * MS, track(5, "x"), span(MS, 2 * MS, 5, "one"))
    piece("b", 10 * MS, 20 * MS, track(5, "x"),
          span(11 * MS, 13 * MS, 5, "two"))
    equal(len(tracks("a b")), len(tracks("a")))
    equal(slices("b a"), [("one", 1, 1), ("two", 11, 2)])
    os.link("a", "ringside.pftrace")
    equal(slices(""), [("one", 1, 1)])
    assert ask("report a b").startswith(b"a and 1 more: 20.0 ms")
    assert "needs a KIND" in refusal("rows a b", 2)
    assert "cannot read c: No such file" in refusal("report a c")
    assert "save it as a file first" in refusal("report a -")
    save(b"{}", path="json")
    assert "cannot read json: it is not a Perfetto" in refusal("dump a json")


main(needs_module=False)
