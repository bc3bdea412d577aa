# SPDX-License-Identifier: GPL-2.0-only
"""Queries that Ringside and Perfetto's importer must answer alike."""

import collections
import csv
import json
import os
import subprocess

from harness import Skip, write

RUNS = "sched join thread using (utid)"
STATES = "thread_state join thread using (utid)"
# Ringside also knows the sleeps that began before the trace did.
SEEN = "dur > 0 and tid and ts > (select min(ts) from sched s " \
       "where s.utid = thread.utid)"
SLICES = "slice join thread_track on track_id = thread_track.id " \
         "join thread using (utid)"
COUNTERS = "counter join counter_track t on track_id = t.id"
LEAVES = "stack_profile_callsite c on callsite_id = c.id " \
         "join stack_profile_frame f on frame_id = f.id"
OWN_SLICE = "slice.name not glob 'sys_*'"

# Each has three columns.
QUESTIONS = dict(
    runs_by_cpu="select cpu, count(*), sum(dur) from sched where dur > 0 "
                "group by cpu",
    runs_by_thread=f"select tid, count(*), sum(dur) from {RUNS} "
                   "where dur > 0 group by tid",
    longest_runs=f"select ts, dur, tid from {RUNS} order by dur desc, ts "
                 "limit 50",
    end_states="select end_state, count(*), sum(dur) from sched "
               "where dur > 0 group by 1",
    priorities="select priority, count(*), max(dur) from sched "
               "where dur > 0 group by 1",
    a_window="select count(*), min(ts), max(ts_end) from sched where dur > 0 "
             "and ts > (select avg(ts) from sched where dur > 0)",
    one_cpu="select ts, dur, end_state from sched where cpu = 1 and dur > 0 "
            "order by ts limit 50",
    idle="select cpu, sum(dur), count(*) from sched join thread using (utid) "
         "where is_idle and dur > 0 group by 1",
    migrations="select tid, count(*), 0 from (select tid, cpu, lag(cpu) over "
               f"(partition by tid order by ts) as last from {RUNS} "
               "where tid and dur > 0) where cpu != last group by 1",
    runs_by_process=f"select pid, count(*), sum(dur) from {RUNS} join process "
                    "using (upid) where dur > 0 and pid and tid != pid "
                    "group by 1",
    thread_names=f"select distinct tid, name, 0 from {RUNS} where tid",
    main_threads="select distinct tid, pid, is_main_thread from thread join "
                 "process using (upid) join sched using (utid) where tid != "
                 "pid",
    births="select tid, start_ts, 0 from thread where start_ts",
    parents="select c.pid, p.pid, c.start_ts from process c join process p "
            "on c.parent_upid = p.upid where c.start_ts >= "
            "(select start_ts from trace_bounds)",
    command_lines="select pid, cmdline, uid from process where uid not null "
                  "and cmdline not null and upid in "
                  f"(select upid from {RUNS})",
    states=f"select state, count(*), sum(dur) from {STATES} where {SEEN} "
           "group by 1",
    states_by_thread=f"select tid, state, sum(dur) from {STATES} "
                     f"where {SEEN} group by 1, 2",
    running_by_cpu="select cpu, count(*), sum(dur) from thread_state where "
                   "state = 'Running' and dur > 0 group by 1",
    worst_latencies=f"select ts, dur, tid from {STATES} where state in "
                    f"('R', 'R+') and {SEEN} order by dur desc, ts limit 50",
    wakers="select thread.tid, w.tid, count(*) from thread_state join thread "
           "using (utid) join thread w on waker_utid = w.utid where not "
           "irq_context and w.tid and dur > 0 group by 1, 2",
    blocked_in=f"select blocked_function, io_wait, sum(dur) from {STATES} "
               f"where {SEEN} and state = 'D' and blocked_function not null "
               "group by 1, 2",
    events="select name, count(*), max(ts) from ftrace_event where name in "
           "('sched_switch', 'sched_waking', 'task_newtask', 'task_rename', "
           "'sys_enter', 'print', 'block_rq_issue') group by 1",
    events_by_cpu="select cpu, count(*), min(ts) from ftrace_event "
                  "where name = 'sched_switch' group by 1",
    event_arguments="select extract_arg(arg_set_id, 'next_pid'), "
                    "extract_arg(arg_set_id, 'prev_state'), count(*) from "
                    "ftrace_event where name = 'sched_switch' group by 1, 2",
    joined_arguments="select ts, key, display_value from ftrace_event join "
                     "args using (arg_set_id) where name = 'task_newtask' "
                     "and key in ('pid', 'comm')",
    thread_slices="select tid, slice.name, count(*) || ' ' || sum(dur) from "
                  f"{SLICES} where dur > 0 and {OWN_SLICE} group by 1, 2",
    depths=f"select depth, count(*), sum(dur) from {SLICES} where dur > 0 "
           f"and {OWN_SLICE} group by 1",
    slice_parents="select p.name, c.name, count(*) from slice c join slice p "
                  "on c.parent_id = p.id join thread_track t on c.track_id = "
                  "t.id where c.dur > 0 and p.dur > 0 and c.name not glob "
                  "'sys_*' group by 1, 2",
    categories=f"select category, count(*), sum(dur) from {SLICES} where "
               f"dur > 0 and {OWN_SLICE} group by 1",
    fsyncs="select ts, dur, extract_arg(arg_set_id, 'debug.path') from slice "
           "where category = 'fsync' and dur > 0",
    memory=f"select t.name, max(value), min(value) from {COUNTERS} where "
           "t.name in ('MemTotal', 'MemFree', 'Cached', 'Active(anon)') "
           "group by 1",
    process_memory="select pid, t.name, max(value) from counter join "
                   "process_counter_track t on track_id = t.id join process "
                   "using (upid) where t.name in ('mem.rss', 'mem.virt') "
                   "group by 1, 2",
    cpu_idle="select cpu, value, count(*) from counter join cpu_counter_track "
             "t on track_id = t.id where name = 'cpuidle' group by 1, 2",
    samples="select tid, cpu, count(*) from perf_sample join thread using "
            "(utid) where callsite_id not null group by 1, 2",
    hot_functions="select f.name, count(*), max(depth) from perf_sample join "
                  f"{LEAVES} where f.name != '' and f.name not glob '*+0x*' "
                  "group by 1",
    heaps="select heap_name, sum(size), sum(count) from "
          "heap_profile_allocation group by 1",
    losses="select name, idx, value from stats where name = "
           "'ftrace_cpu_has_data_loss' and value",
    machines="select raw_id, arch, 0 from machine",
)


def _as_one(names):
    return " union all ".join(
        f"select * from (with answer(a, b, c) as ({QUESTIONS[name]}) select "
        f"'{name}', hex(quote(a) || ' ' || quote(b) || ' ' || quote(c)) "
        "from answer)" for name in names)


def _answers(command):
    output = subprocess.run(command, capture_output=True, text=True,
                            errors="replace", timeout=600)
    assert not output.returncode, output.stderr[-2000:]
    answers = collections.defaultdict(collections.Counter)
    for name, row in list(filter(None, csv.reader(
            output.stdout.splitlines())))[1:]:
        answers[name][bytes.fromhex(row).decode(errors="replace")] += 1
    return answers


def compare(path, names=QUESTIONS):
    """The names of those that have an answer, and how any of them differ."""
    importer = os.environ.get("TRACE_PROCESSOR")
    if not importer:
        raise Skip("TRACE_PROCESSOR is not set")
    write("all.sql", _as_one(names))
    theirs = _answers([importer, "-q", "all.sql", path])
    ours = _answers(["ringside", "query", "--csv", path, _as_one(names)])
    return set(theirs), {
        name: json.dumps(dict(only_ours=list(ours[name] - theirs[name])[:3],
                              only_theirs=list(theirs[name] - ours[name])[:3]))
        for name in names if ours[name] != theirs[name]}
