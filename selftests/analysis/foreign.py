#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Other people's traces, with forms that our own recorder never writes."""

import gzip
import json
import tarfile

from asking import TRACE, ask, attempt, dump, query, report, samples
from harness import equal, main
from traces import (CLEARED, LINUX, MS, START, bundles, encode, field, kernel,
                    marker, process, random_schedule, save, stacks, switch,
                    track, wake)

SLICES = "select name, dur from slice order by ts"
COUNTERS = "select name, track_id, value from counter join counter_track t " \
           "on track_id = t.id order by ts"


def test_chromes_async_slices_and_processes():
    path, = samples("public/chrome-page-loads.pftrace")
    equal(query("select round(dur / 1e6, 1) from slice where name = "
                "'Initializing' order by ts limit 1", path), [(18.2,)])
    assert "no task" not in attempt(f"report {path} --comm Browser").stderr


def test_slices_keep_to_their_tracks():
    for name, slices in dict(sametid=[("A", 20), ("B", 20)],
                             legacy=[("A", 20), ("B", 790)]).items():
        equal(query(SLICES, *samples(f"small/{name}.pb")), slices)


def test_counters_keep_to_their_tracks():
    equal(query(COUNTERS, *samples("small/ctr.pb")),
          [("bytes", 1, 10), ("bytes", 1, 20)])
    equal(query(COUNTERS, *samples("small/thrctr.pb")),
          [("queue", 1, 1), ("queue", 2, 1000), ("queue", 1, 2)])


def test_each_sequence_has_its_own_total():
    save(track(1, "sum", counter=dict(is_incremental=True)), *(
        dict(timestamp=START + time, trusted_packet_sequence_id=sequence,
             track_event=dict(type="TYPE_COUNTER", track_uuid=1,
                              counter_value=value))
        for time, (sequence, value) in enumerate([(2, 1), (3, 10), (2, 1)])))
    equal([row[2] for row in query(COUNTERS)], [1, 10, 2])


def test_atraces_forms_that_name_a_track():
    save(process(5, "app"), marker(0, 5, "G|5|lane|work|7"),
         marker(3, 5, "N|5|lane|ping"), marker(9, 5, "H|5|lane|7"))
    equal(query(SLICES), [("work", 9), ("ping", 0)])


def test_a_state_with_flags_beside_it():
    save(LINUX, switch(0, 0, 0, 5), switch(5, 5, 0x2001, 0), wake(9, 0, 5))
    equal(query("select state from thread_state where dur = 4"), [("S",)])


def test_a_heap_at_its_peak_with_late_names():
    tables = stacks("main")
    tables["frames"] = [dict(iid=1, mapping_id=1, rel_pc=64)]
    save(dict(CLEARED, interned_data=tables),
         dict(trusted_packet_sequence_id=2, timestamp=5, profile_packet=dict(
             process_dumps=[dict(pid=5, samples=[dict(
                 callstack_id=1, self_max=4096, self_max_count=2)])])),
         dict(module_symbols=dict(path="/app", address_symbols=[
             dict(address=64, lines=[dict(function_name="grow")])])))
    equal(ask("report --folded=heap").split(b";")[-1], b"grow 4096\n")


def test_traces_that_follow_each_other_are_told_of():
    path, = samples("perfetto56.pftrace")
    with open(path, "rb") as file:
        save(file.read() * 2)
    assert "2 traces follow each other" in attempt("report").stderr


def test_what_is_not_read_is_counted_by_name():
    event = field(1, START) + field(2, 5) + field(50, field(1, 1))
    save(field(1, field(1, field(1, 0) + field(2, event) * 3)),
         field(1, field(39, b"")), field(1, field(31000, b"")))
    for verb in "report", "dump", "tracks", "query 'select 1'":
        warning = attempt(verb).stderr
        assert "android_log (1)" in warning, warning
        assert "packets with field 31000 (1)" in warning, warning
        assert "binder_transaction (3)" in warning or len(dump()) == 3


def test_our_producers_counters_are_read():
    save(dict(timestamp=START, sys_stats=dict(
        thermal_zone=[dict(type="cpu", temp=61)],
        num_irq=[dict(irq=9, count=4)],
        cpuidle_state=[dict(cpu_id=1, cpuidle_state_entry=[
            dict(state="C1", duration_us=8)])])))
    equal(sorted(row[::2] for row in query(COUNTERS)),
          [("C1 of CPU 1", 8), ("cpu", 61), ("num_irq 9", 4)])


def test_slices_without_a_schedule():
    path, = samples("public/android-nia.pftrace")
    text = ask(f"report {path}").decode()
    assert "no scheduler events" in text and "% busy" not in text, text
    assert "\nSlices " in text and report(path=path)["slices"]


def test_other_formats_are_refused_by_name():
    line = b"  sh-12  [001] d..2.  5.1: sched_switch: prev_comm=sh\n"
    with tarfile.open("all.tar", "w") as archive:
        save(LINUX)
        archive.add(TRACE)
    save(dict(CLEARED, interned_data=stacks("main")),
         dict(timestamp=1, trusted_packet_sequence_id=2,
              perf_sample=dict(pid=5, tid=5, callstack_iid=1)))
    with open("all.tar", "rb") as tar:
        formats = {"pprof": ask("report --pprof"), "tar": tar.read(),
                   "ftrace's text": line, "trace-cmd": b"cpus=4\n" + line,
                   "config": field(1, field(1, 65536)) + field(3, 1000)}
    for words, data in formats.items():
        save(data)
        result = attempt("report")
        assert result.returncode == 1 and words in result.stderr, result


def test_columns_stay_apart_and_thinning_is_said():
    path, = samples("public/tokio-small.pftrace")
    lines = ask(f"tracks {path}").decode().splitlines()[1:]
    assert all(len(word) <= 10 for line in lines for word in line.split()[2:5])
    rows = f"rows {path} process_func_data --json"
    assert json.loads(ask(rows))["thinned"]
    assert "--width 0 gives all" in attempt(rows).stderr
    assert not json.loads(ask(f"{rows} --width 0"))["thinned"]


def test_a_bad_checksum_costs_no_event():
    trace = encode(*bundles(random_schedule(1, 500)))
    save(trace)
    whole, packed = dump(), bytearray(gzip.compress(trace))
    packed[-6] ^= 1
    save(bytes(packed))
    equal(dump(), whole)
    assert "warning" in attempt("dump").stderr


def test_dump_takes_records_spellings():
    save(LINUX, switch(0, 0, 0, 5), switch(1, 0, 0, 6, cpu=1),
         switch(2, 0, 0, 7, cpu=2), kernel(MS, 5, block_rq_issue=dict(dev=1)))
    for options, count in ("-e 'block:*'", 1), ("-e @sched", 3), \
            ("-C 1 -C 2", 2), ("-C 1-2", 2), ("-e sched/sched_switch", 3):
        equal((options, len(dump(options))), (options, count))


main(needs_module=False)
