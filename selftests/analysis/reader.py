#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Reading traces: Perfetto's own, older forms, and damaged ones."""

import collections
import csv
import gzip
import json
import os
import random
import subprocess
import zlib

import zstandard
from asking import (SAMPLES, TRACE, agreement, ask, dump, every_row, report,
                    rows, samples, state_totals)
from harness import Skip, equal, main, read
from pftrace import ask_importer
from traces import (CLEARED, LINUX, MS, START, bundles, encode, event, field,
                    interned, kernel, marker, process, random_schedule, sample,
                    save, span, stacks, track, varint)


def run(arguments=f"dump {TRACE}"):
    result = subprocess.run(f"ringside {arguments}", shell=True, text=True,
                            capture_output=True, timeout=20)
    assert "Sanitizer" not in result.stderr, result.stderr
    assert "runtime error" not in result.stderr, result.stderr
    return result


def refused(words, *parts):
    save(*parts)
    result = run()
    equal((result.returncode, result.stdout), (1, ""))
    assert words in result.stderr and result.stderr.count("\n") == 1, result


def timed(*types):
    return [(each["time_ns"], each["type"], each["name"]) for each in dump()
            if not types or each["type"] in types]


def test_released_traces_open_whole():
    def kind(event):
        if (event["type"], event["name"]) == ("poll", "totals"):
            return "totals"
        is_kernel = event["type"] == "kernel"
        return f"kernel {event['name']}" if is_kernel else event["type"]

    for path in samples("released/*/*.pftrace"):
        folder, name = os.path.split(path)
        result = run(f"dump {path} --json")
        equal((path, result.returncode, result.stderr), (path, 0, ""))
        counts = collections.Counter(kind(json.loads(line))
                                     for line in result.stdout.splitlines())
        # The release wrote these but did not read them back.
        equal(counts.pop("totals", 0), result.stdout.count('"num_forks"'))
        equal(counts, json.loads(read(f"{folder}/counts.json"))[name])
        assert report(path=path)["processes"], path


def test_perfettos_own_trace():
    path, = samples("perfetto56.pftrace")

    def table(name):
        with open(f"{SAMPLES}/perfetto56.{name}.csv") as file:
            return [[int(cell) if cell.isdigit() else cell for cell in row]
                    for row in csv.reader(file)][1:]

    summary = report(path=path)
    start = summary["trace_start_ns"]
    equal([[start, start + summary["duration_ns"]]], table("bounds"))
    for cpu, runs, busy in table("cpus"):
        own = every_row("cpu_data", f"--cpu {cpu}", path)
        equal((len(own), sum(row.dur for row in own)), (runs, busy))
    equal(state_totals(path), {(tid, state): (count, time) for
                               tid, _, _, state, count, time
                               in table("thread-states")})
    # The importer misses one rename, which the trace has.
    equal({(row["tid"], row["resolved"]["thread"], row["pid"])
           for row in rows("process_thread_data", path=path)} -
          {tuple(row[:3]) for row in table("thread-states")},
          {(186, "gzip", 186)})
    equal([[row["resolved"]["tid"], row["resolved"]["name"], row["depth"],
            start + row["start_ts"], row["dur"]]
           for row in rows("process_func_data", "--tid 160", path)],
          table("markers"))
    equal(collections.Counter(each["name"]
                              for each in dump("-e kernel", path)),
          dict(table("events")))


def test_every_encoding_gives_the_same():
    steps = random_schedule(1, 2000)
    full, compact = bundles(steps, compact=False), bundles(steps)
    save(*full)
    expected = state_totals()
    equal([each["time_ns"] for each in dump()],
          [step.time - START for step in steps])

    whole = encode(*compact)
    for data in (
            whole, gzip.compress(whole),
            encode(dict(compressed_packets=zlib.compress(whole))),
            encode(dict(compressed_packets=gzip.compress(whole))),
            encode(dict(zstd_compressed_packets=zstandard.compress(whole)))):
        save(data)
        equal(state_totals(), expected)
        equal(state_totals(f"- <{TRACE}"), expected)


def test_the_importer_agrees():
    if not os.environ.get("TRACE_PROCESSOR"):
        raise Skip("TRACE_PROCESSOR is not set")
    for compact in True, False:
        save(*bundles(random_schedule(2, 3000), compact))
        ask_importer(TRACE, "random", **agreement())


def test_the_form_of_2018():
    def governor(time, tag, body):
        return field(1, field(1, field(1, 0) + field(
            2, field(1, START + time) + field(2, 7) + field(tag, body))))

    def switch(time, out, state, into):
        return kernel(time, out, sched_switch=dict(
            prev_pid=out, prev_state=state, next_pid=into))

    save(switch(0, 0, 0, 7), switch(10, 7, 0x800, 8), switch(30, 8, 130, 7),
         kernel(60, 7, sched_wakeup=dict(pid=8)), switch(100, 7, 1, 8),
         governor(1, 5, field(1, 2) + field(2, 90) + field(5, 800)),
         governor(2, 6, field(1, b"on")), governor(3, 8, field(2, 1200)),
         dict(ftrace_events=dict(cpu=0, lost_events=12, event=[dict(
             timestamp=START + 110, pid=8, cpu_idle=dict(state=0))])),
         dict(process_tree=dict(processes=[dict(
             pid=7, cmdline=["/bin/old"],
             threads_deprecated=[dict(tid=8, name="nested")])])))

    equal([(each["name"], each["args"]) for each in dump("-e 'cpufreq*'")], [
        ("cpufreq_interactive_already", dict(cpu_id=2, load=90, newtarg=800)),
        ("cpufreq_interactive_boost", dict(s="on")),
        ("cpufreq_interactive_setspeed", dict(targfreq=1200))])
    equal(state_totals(), {
        (7, "Running"): (2, 80), (7, "R+"): (1, 20),
        (8, "Running"): (1, 20), (8, "DK"): (1, 30), (8, "R"): (1, 40)})
    old, = report()["processes"]
    equal((old["process"], [each["thread"] for each in old["threads"]]),
          ("old", ["old", "nested"]))
    equal(report()["lost"], 12)


def test_events_that_the_trace_describes():
    description = dict(field_id=70000, event_descriptor=dict(
        name="new_event", field=[dict(name="count", number=1, type=3),
                                 dict(name="text", number=2, type=9)]))
    body = field(1, 2**64 - 5) + field(2, b"hi") + field(9, 1)
    save(dict(ftrace_events=dict(generic_event_descriptors=[description])),
         field(1, field(1, field(2, field(1, 5) + field(5, 1) +
                                 field(70000, body)))))
    equal([(each["name"], each["args"]) for each in dump()],
          [("new_event", dict(count=-5, text="hi"))])


def test_clocks():
    def snapshot(sequence, *clocks):
        return dict(trusted_packet_sequence_id=sequence, clock_snapshot=dict(
            clocks=[dict(clock_id=id, timestamp=time, **more)
                    for id, time, more in clocks]))

    def instant(sequence, time, name, **more):
        return dict(trusted_packet_sequence_id=sequence, timestamp=time,
                    track_event=dict(type="TYPE_INSTANT", name=name), **more)

    micro = dict(is_incremental=True, unit_multiplier_ns=1000)
    save(instant(1, 1000, "boot"),
         instant(1, 150, "before its snapshot", timestamp_clock_id=3),
         instant(1, 5010, "after a step", timestamp_clock_id=3),
         snapshot(1, (6, 1000, {}), (3, 100, {}), (5, 50, {}), (7, 9, {})),
         snapshot(1, (6, 90000, {}), (3, 5000, {})),
         snapshot(2, (3, 200, {}), (64, 7, micro)),
         snapshot(3, (6, 1000, {}), (64, 400, {})),
         dict(CLEARED, trace_packet_defaults=dict(timestamp_clock_id=64)),
         instant(2, 1, "a delta"), instant(2, 2, "another"),
         instant(3, 407, "another's clock 64", timestamp_clock_id=64),
         instant(4, 1, "nowhere", timestamp_clock_id=64),
         dict(ftrace_events=dict(ftrace_clock="MONO_RAW", event=[
             dict(timestamp=70, cpu_idle={})])))

    equal([(time, name) for time, _, name in timed()], [
        (0, "boot"), (7, "another's clock 64"), (20, "cpu_idle"),
        (50, "before its snapshot"), (1100, "a delta"), (3100, "another"),
        (89010, "after a step")])
    assert "1 packets are left out, as no snapshot" in run().stderr


def test_track_events():
    def on_default(time, **fields):
        return dict(trusted_packet_sequence_id=2, sequence_flags=2,
                    timestamp=START + time, track_event=fields)

    nested = dict(name="a", dict_entries=[
        dict(name="b", array_values=[dict(double_value=1.5)])])
    save(track(1, thread=dict(pid=5, tid=6, thread_name="worker")),
         track(2, process=dict(pid=5, process_name="app")),
         track(3, "queue", parent_uuid=2,
               counter=dict(is_incremental=True, unit_multiplier=10)),
         on_default(0, type="TYPE_INSTANT", name="before any clear"),
         dict(CLEARED, interned_data=dict(
             event_names=[dict(iid=2**40, str="run")],
             source_locations=[dict(iid=1, file_name="a.cc", line_number=9)]),
             trace_packet_defaults=dict(
                 track_event_defaults=dict(track_uuid=1))),
         on_default(1, type="TYPE_SLICE_BEGIN", name_iid=2**40,
                    task_execution=dict(posted_from_iid=1),
                    debug_annotations=[nested]),
         on_default(2, type="TYPE_COUNTER", track_uuid=3, counter_value=4),
         on_default(3, type="TYPE_COUNTER", track_uuid=3, counter_value=1),
         on_default(9, type="TYPE_SLICE_END"),
         dict(on_default(20, type="TYPE_INSTANT"), previous_packet_dropped=1))

    task, = rows("process_func_data", "--tid 6")
    equal((task["dur"], task["resolved"]["name"], task["resolved"]["thread"],
           task["resolved"]["process"], task["resolved"]["args"]),
          (8, "run", "worker", "app", {
              "a.b[0]": 1.5, "posted_from.file": "a.cc",
              "posted_from.line": 9}))
    equal([row["value"] for row in rows("process_mem_data", "--pid 5")],
          [40, 50])
    assert "2 packets are left out, as the definitions" in run().stderr


def test_legacy_events():
    def legacy(delta, phase, name=0, **more):
        return dict(trusted_packet_sequence_id=2, track_event=dict(
            timestamp_delta_us=delta,
            legacy_event=dict(phase=ord(phase), name_iid=name, **more)))

    save(dict(CLEARED, interned_data=dict(event_names=interned("abcd")),
              thread_descriptor=dict(pid=5, tid=6, reference_timestamp_us=9)),
         legacy(1, "B", 1), legacy(1, "X", 2, duration_us=3),
         legacy(1, "b", 3, unscoped_id=1), legacy(1, "b", 3, unscoped_id=2),
         legacy(2, "e", 3, unscoped_id=1), legacy(1, "E"),
         legacy(1, "I", 4, tid_override=7), legacy(1, "M", 4),
         legacy(9, "X", 2, duration_us=7), legacy(-2, "X", 1, duration_us=2))
    equal([(row["resolved"]["name"], row["resolved"]["tid"], row["depth"],
            row["start_ts"], row["dur"]) for row in rows("process_func_data")],
          [("a", 6, 0, 0, 6000), ("a", 6, 0, 15000, 2000),
           ("b", 6, 0, 17000, 7000), ("b", 6, 1, 1000, 3000),
           ("c", 6, 0, 2000, 3000), ("c", 6, 1, 3000, -1),
           ("d", 7, 0, 7000, 0)])


def test_a_dumps_own_tables_come_first():
    def heap(time, allocated, **more):
        return dict(trusted_packet_sequence_id=2, timestamp=time,
                    profile_packet=dict(process_dumps=[dict(pid=5, samples=[
                        dict(callstack_id=1, self_allocated=allocated)])],
                        **more))

    own = stacks("own")
    save(dict(CLEARED, interned_data=stacks("main;shared")),
         heap(1, 10, continued=True),
         dict(trusted_packet_sequence_id=2, profile_packet=dict(
             strings=[field(1, 1) + field(2, b"own")], frames=own["frames"],
             callstacks=own["callstacks"], mappings=own["mappings"])),
         heap(2, 30),
         dict(CLEARED, interned_data=stacks("main;shared")), heap(3, 5))
    equal([(row["resolved"]["stack"], row["apply_size"])
           for row in rows("native_memory_statistic")],
          [(["own"], 10), (["main", "shared"], 20), (["main", "shared"], 25)])


def test_unknown_fields_are_skipped():
    strange = (field(9999, 1) + field(9998, b"\xff") + varint(9997 << 3 | 1) +
               bytes(8) + varint(9996 << 3 | 5) + bytes(4))
    idle = field(1, 5) + strange + field(13, strange + field(1, 3))
    save(field(1, strange + field(1, strange + field(2, idle))), strange,
         field(1, b""))
    equal([each["args"] for each in dump()], [dict(state=3)])
    equal(run().stderr, "ringside: warning: these are not read: "
          "packets with field 9998 (1)\n")


def test_a_truncated_file_gives_what_it_holds():
    packets = [marker(time, 5, f"I|5|{time}") for time in range(20000)]
    plain = encode(*packets)
    for data in plain, gzip.compress(plain), encode(
            LINUX, dict(compressed_packets=zlib.compress(plain))):
        save(data[:len(data) // 2 + 1])
        result = run()
        assert 9000 < result.stdout.count("\n") < 11000
        equal(result.returncode, 0)
        assert "is truncated after" in result.stderr, result.stderr

    save(*packets[:3], field(1, b"\x0a\x7f"), packets[3], bytes(4096))
    equal(len(dump()), 4)
    assert "1 damaged" in run().stderr and "is damaged after" in run().stderr


def test_other_formats_are_named():
    refused("is empty")
    refused("perf.data", b"PERFILE2" + bytes(100))
    refused("trace.dat", b"\x17\x08Dtracing6")
    refused("JSON", b'\n{"traceEvents": []}' + b" " * 200)
    refused("JSON", gzip.compress(b'\xef\xbb\xbf[{"ph": "B"}]'))
    refused("ftrace's text", b"# tracer: nop\n")
    refused("zstd", zstandard.compress(encode(LINUX)))
    refused("not a Perfetto trace", b"\nhello\n")
    for path, words in ("missing", "No such file"), (".", "directory"):
        assert words in run(f"report {path}").stderr


def test_limits():
    refused("limit of 128 MiB", LINUX, b"\x0a" + varint(2**40))
    refused("limit of 500 times", dict(
        zstd_compressed_packets=zstandard.compress(bytes(200 << 20))))
    inner = encode(dict(compressed_packets=zlib.compress(encode(LINUX))))
    refused("limit of one level",
            dict(compressed_packets=zlib.compress(inner)))
    refused("limit of 4096", kernel(0, 1, cpu=4096, cpu_idle={}))

    note = b""
    for _ in range(40):
        note = field(11, note)
    refused("limit of 32 levels", field(1, field(11, field(4, note))))


def test_damage_never_crashes():
    whole = encode(
        *bundles(random_schedule(3, 60), size=10), process(100, "app"),
        dict(CLEARED, interned_data=stacks("a;b")), sample(5, 100, 1),
        track(1, "t", parent_uuid=1), marker(1, 100, "B|100|frame 1"),
        kernel(3, 100, task_newtask=dict(pid=101)), marker(9, 100, "E|100"),
        event(7, 1, "TYPE_COUNTER")) + span(2, MS, 1, "x", "fsync", tid=100)
    choose = random.Random(4)
    for _ in range(60):
        data = bytearray(whole)
        for _ in range(choose.randint(1, 12)):
            data[choose.randrange(40, len(data))] ^= 1 << choose.randrange(8)
        save(bytes(data))
        for verb in "report", "dump", "rows process_thread_data --json":
            assert run(verb).returncode in (0, 1)


def test_names_stay_text():
    evil = b"\x1b[2J\n\xff;<b>"
    save(encode(process(5, "@" * len(evil)), marker(0, 5, "B|5|" + "@" * 10),
                dict(CLEARED, interned_data=stacks("@" * 10)), sample(1, 5, 1),
                kernel(1, 0, sched_switch=dict(next_pid=5)),
                marker(9, 5, "E")).replace(b"@" * 10, evil))
    for verb in "report", "report --folded", "dump", "tracks":
        text = ask(verb).decode()
        assert "\\x1b[2J\\x0a\ufffd" in text and "\x1b" not in text, text
    equal(report()["processes"][0]["process"], evil.decode(errors="replace"))
    equal(ask("report --folded").count(b";"), 1)


main(needs_module=False)
