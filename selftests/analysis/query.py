#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""SQL: the tables, the forms of output, and what a query may not do."""

import csv
import glob
import json
import os
import re
import shlex
import signal
import subprocess
import time

from asking import TRACE, ask, attempt, query, report, samples
from harness import TESTS, equal, main, read, slow, spawn, write
from questions import QUESTIONS, compare
from story import Story, random_story
from traces import MS, futex, marker, process, save, switch

PROGRAMS = f"{TESTS}/../programs/traces"


def lock_story():
    story = Story(100)
    story.command(10, "job")
    story.process(20, "holder")
    story.wait(10, 10, 70, "futex", futex(10, 0x1000, True), by=20,
               owner_tid=20)
    story.exit(100, 10)
    story.save()


@slow
def test_the_importer_agrees():
    # The importer cuts a worker's name short, and prefers a name that is
    # older than an exec. Without switches it has runs that did not happen.
    differing = {"perfetto56": {"thread_names", "command_lines"}}
    answered = set()
    for path in (*samples("perfetto56.pftrace"), *samples("public/chrome*"),
                 *samples("released/92b560d/groups.pftrace"),
                 *samples("released/92b560d/profiles.pftrace"),
                 f"{PROGRAMS}/redis-fsync.pftrace.gz"):
        left_out = differing.get(os.path.basename(path).split(".")[0], set())
        names, differences = compare(path, sorted(set(QUESTIONS) - left_out))
        equal((path, differences), (path, {}))
        answered |= names
    assert len(answered) >= 35, set(QUESTIONS) - answered


def test_waits_have_their_objects():
    lock_story()
    equal(query("""select t.name, dur, call, object, object_type, ended_by,
                   o.tid, w.tid from wait join thread t using (utid)
                   join thread o on owner_utid = o.utid
                   join thread w on waker_utid = w.utid"""),
          [("job", 60 * MS, "futex", "0x1000", "futex", "thread", 20, 20)])
    equal(query("""select w.tid, ws.state from thread_state s
                   join thread w on s.waker_utid = w.utid
                   join thread_state ws on s.waker_id = ws.id
                   where s.ts > 1e9"""), [(20, "Running")])


def test_the_critical_path_adds_up_to_the_reports_whole():
    lock_story()
    equal(query("select name, sum(dur) from critical_path join thread "
                "using (utid) where name = 'holder'"), [("holder", 60 * MS)])
    for seed in range(3):
        random_story(seed).save()
        equal(query("select sum(dur) from critical_path"),
              [(report()["subject"]["whole_ns"],)])


def test_a_search_by_key_finds_what_a_scan_does():
    random_story(5).save()
    for table, tests in dict(
            sched=["cpu = 2", "ts >= 1500000000", "ts < 1.2e9", "cpu = -1",
                   "utid = 3", "utid = 0", "utid = 2 and cpu = 1", "utid = 99",
                   "ts > 'a'", "ts < 'a'", "ts > null", "ts <= 1200000000.5",
                   "ts > (select min(ts) from sched) and ts < 1e30",
                   "cpu = 1 and ts between 1100000000 and 1400000000"],
            thread_state=["utid = 3", "id = 43", "utid = 1e99", "id = -1",
                          "utid = null", "utid in (2, 4) and ts > 1500000000"],
            slice=["id = 7"], thread=["utid = 2.5", "utid = 2.0"]).items():
        for test in tests:
            scan = re.sub(r"\b(cpu|ts|utid|id)\b", r"+\1", test)
            equal(query(f"select * from {table} where {test} order by id"),
                  query(f"select * from {table} where {scan} order by id"))


def test_unknown_time_is_not_idle():
    save(switch(0, 0, 0, 5), switch(10, 5, 1, 6), switch(50, 7, 1, 0),
         switch(90, 0, 0, 5), switch(99, 5, 1, 0))
    equal(query("select dur from sched where utid = 0 and dur > 0"), [(40,)])


def test_each_form_of_output():
    name = '=1,"\x1b[2J\u754c'
    save(process(5, "app"), marker(1, 5, f"I|5|{name}"))
    sql = shlex.quote("select name, 1.5 as x, null as y, 20 as x from slice")
    equal(ask(f"query {sql}").decode().splitlines(),
          ["name             x  y      x",
           '=1,"\\x1b[2J\u754c  1.5  NULL  20'])
    equal(list(csv.reader(ask(f"query --csv {sql}").decode().splitlines())),
          [["name", "x", "y", "x"],
           ['\'=1,"\\x1b[2J\u754c', "1.5", "", "20"]])
    equal(json.loads(ask(f"query --json {sql}"))["rows"],
          [{"name": name, "x": 1.5, "y": None, "x:4": 20}])


def test_sql_from_standard_input():
    lock_story()
    sql = "\ufeff-- a note\r\ncreate view v as select 1;\r\nselect * from v;"
    for arguments in "", "-", TRACE, f"{TRACE} -":
        result = attempt(f"query --csv {arguments}", input=sql)
        equal((result.returncode, result.stdout), (0, '"1"\n1\n'))
    for text, words in ("", "empty"), ("-" * (2 << 20), "1 MiB"):
        result = attempt("query", input=text)
        assert result.returncode == 2 and words in result.stderr, result


def test_a_mistake_has_its_place():
    lock_story()
    result = attempt("query", input="select 1;\nselect ts, durr from sched")
    equal(result.returncode, 1)
    equal(result.stderr.splitlines(),
          ["ringside: line 2, column 12: no such column: durr",
           "ringside:   select ts, durr from sched",
           "ringside:              ^"])
    assert "Perfetto's modules" in attempt(
        "query 'include perfetto module sched.runnable'").stderr


def test_a_query_touches_no_file():
    lock_story()
    write("secret", "")
    for sql in ("attach 'made' as x", "vacuum into 'made'",
                "select load_extension('secret')", "select readfile('secret')",
                "select writefile('made', 1)", "pragma temp_store = file",
                "pragma temp_store_directory = '.'", "delete from sched",
                "create virtual table t using fts5(a)"):
        equal((sql, attempt(f"query {shlex.quote(sql)}").returncode), (sql, 1))
    equal(sorted(glob.glob("*")), [TRACE, "secret"])


def test_an_interrupt_ends_a_long_query():
    lock_story()
    endless = spawn("ringside query --csv 'with recursive n(i) as (select 1 "
                    "union all select i + 1 from n) select i from n "
                    "where i < 20000'", stdout=subprocess.PIPE,
                    preexec_fn=lambda: signal.signal(signal.SIGINT,
                                                     signal.SIG_DFL))
    endless.stdout.read(50000)
    time.sleep(0.1)
    endless.send_signal(signal.SIGINT)
    equal(endless.wait(20), -signal.SIGINT)


def test_the_manuals_queries_and_tables():
    manual = read(f"{TESTS}/../../docs/query.md")
    examples = re.findall(r"```sql\n(.*?)```", manual, re.S)
    assert len(examples) >= 12
    result = attempt(f"query {PROGRAMS}/redis-fsync.pftrace.gz",
                     input="\n".join(examples))
    equal((result.returncode, result.stderr), (0, ""))

    lock_story()
    for table, columns in re.findall(r"^\| `(\w+)` \| (`.*?) \|", manual,
                                     re.M):
        query("select " + ", ".join(re.findall(r"`(\w+)`", columns)) +
              f" from {table}")


main(needs_module=False)
