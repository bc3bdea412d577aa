# SPDX-License-Identifier: GPL-2.0-only
"""The verbs that read a trace."""

import collections
import glob
import json
import os
import shlex
import subprocess

from harness import TESTS, Skip, equal
from timeline_rows_pb2 import BatchSphData

TRACE = "ringside.pftrace"
SAMPLES = os.path.abspath(os.environ.get("PERFETTO_SAMPLES")
                          or f"{TESTS}/../../../shared/data")


def samples(pattern):
    paths = glob.glob(f"{glob.escape(SAMPLES)}/{pattern}")
    if not paths:
        raise Skip(f"{SAMPLES} has no {pattern}; see PERFETTO_SAMPLES")
    return paths


def ask(arguments):
    result = subprocess.run(f"ringside {arguments}", shell=True,
                            capture_output=True, timeout=120)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def attempt(arguments, **options):
    """One that may fail, though not by a fault of its own."""
    result = subprocess.run(f"ringside {arguments}", shell=True, text=True,
                            errors="replace", capture_output=True, timeout=120,
                            **options)
    assert "Sanitizer" not in result.stderr, result.stderr
    assert "runtime error" not in result.stderr, result.stderr
    return result


def query(sql, path=TRACE):
    """Its rows, as tuples."""
    answer = json.loads(ask(f"query {path} --json {shlex.quote(sql)}"))
    return [tuple(row.values()) for row in answer["rows"]]


def report(options="", path=TRACE):
    return json.loads(ask(f"report {path} --json {options}"))


def dump(options="", path=TRACE):
    return [json.loads(line)
            for line in ask(f"dump {path} --json {options}").splitlines()]


def tracks(path=TRACE):
    return json.loads(ask(f"tracks {path} --json"))["tracks"]


def histories(path=TRACE):
    """By tid, the track of each thread's states, which has what befell it."""
    return {each["tid"]: each for each in tracks(path) if "stops" in each}


def rows(kind, options="", path=TRACE):
    return json.loads(ask(f"rows {path} {kind} --json {options}"))["rows"]


def batch(kind, options="", path=TRACE):
    """The rows, which must be just as protobuf's own library writes them."""
    wire = ask(f"rows {path} {kind} {options}")
    values = BatchSphData.FromString(wire)
    equal(values.SerializeToString(), wire)
    assert all(each.WhichOneof("event") == kind for each in values.values)
    return [getattr(each, kind) for each in values.values]


def every_row(kind, options="", path=TRACE):
    return batch(kind, f"--width 0 {options}", path)


def state_totals(path=TRACE, waits=False):
    """
    By tid and by the importer's name for a state: intervals and time. With
    waits, a sleep from before the trace is left out, as the importer lacks it.
    """
    totals, seen = collections.defaultdict(lambda: (0, 0)), set()
    for row in every_row("process_thread_data", path=path):
        key = row.tid, row.state.split("-")[0]
        if not waits or row.tid in seen or row.state.startswith("R"):
            totals[key] = totals[key][0] + 1, totals[key][1] + row.dur
        seen.add(row.tid)
    return dict(totals)


# The importer's states, where a thread that was woken on its way to sleep has
# a sleep of no length, and then waits for a CPU.
WOKEN_EARLY = """(with marked as (
    select utid, state, dur, state not glob 'R*'
        and lead(state) over own = 'Running'
        and lag(id) over own in (select thread_state_id
                                 from spurious_sched_wakeup) as is_early
    from thread_state window own as (partition by utid order by id))
    select utid, state, iif(is_early, 0, dur) as dur from marked
    union all select utid, 'R', dur from marked where is_early)"""


def agreement(path=TRACE, waits=False):
    """Claims that hold if the importer has the same states and CPU times."""
    states = ",".join(str(key + totals)
                      for key, totals in state_totals(path, waits).items())
    busy = collections.Counter()
    for row in every_row("cpu_data", path=path):
        busy[row.cpu] += row.dur

    def same(ours, theirs):
        return (f"not exists (select * from (values {ours}) except {theirs}) "
                f"and not exists ({theirs} except select * from "
                f"(values {ours}))")

    return dict(
        same_states=same(states, f"""select tid, state, count(*), sum(dur)
            from {WOKEN_EARLY if waits else "thread_state"}
            join thread using (utid)
            where dur >= 0 and tid != 0 group by 1, 2"""),
        same_cpu_times=same(
            ",".join(map(str, busy.items())), """select cpu, sum(dur)
            from sched join thread using (utid)
            where dur >= 0 and tid != 0 group by 1"""))
