#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Traces of several machines, as traced writes them behind its relays."""

import json

from asking import TRACE, ask, attempt, dump, query, report, tracks
from harness import equal, main, slow
from pftrace import ask_importer
from story import Story, random_story
from trace_pb2 import Trace
from traces import MS, START, encode, inet, save

BOOTTIME, SERVER = 6, "10.0.0.2"


def remote(story, machine, name, ahead=0, trip=MS // 5):
    """Its clock reads so much more than the host's."""
    trace = Trace()

    def clocks(time):
        return dict(clocks=[dict(clock_id=BOOTTIME, timestamp=time)])

    trace.packet.add(system_info=dict(machine_name=name))
    if trip:
        sent = START // 2
        trace.packet.add(remote_clock_sync=dict(synced_clocks=[
            dict(client_clocks=clocks(time + ahead),
                 host_clocks=clocks(time + trip // 2))
            for time in (sent, sent + trip)]))
    trace.MergeFromString(b"".join(
        part if isinstance(part, bytes) else encode(part)
        for part in story.told()))
    for packet in trace.packet:
        packet.machine_id = machine
        packet.trusted_packet_sequence_id += 10 * machine
    return trace.SerializeToString()


def end(role, client="10.0.0.1", port=5000):
    ends = ("local", "remote") if role == "client" else ("remote", "local")
    return {**inet(role, 80, port, address=SERVER),
            f"{ends[0]}_address": client}


def client():
    story = Story(500)
    story.command(10, "curl")
    story.wait(10, 20, 420, "recvfrom", end("client"), ending="packet")
    story.exit(430, 10)
    return story


def server(seen_as="10.0.0.1", ahead=0):
    """Its pid is the client's. It has the request for 390 ms of the 400."""
    story = Story(500 + ahead)
    story.process(10, "api")
    story.wait(10, 1 + ahead, 25 + ahead, "recvfrom", end("server", seen_as),
               ending="packet")
    story.nap(10, 30 + ahead, 410 + ahead)
    story.wait(10, 415 + ahead, None, "recvfrom", end("server", seen_as))
    return story


def causes(options=""):
    return {each["kind"]: round(each["total_ns"] / MS)
            for each in report(options)["subject"]["causes"]
            if each["kind"] != "running" and each["total_ns"] >= MS}


def test_the_path_crosses_whatever_the_clocks_read():
    for ahead in 0, 77000:
        save(*client().told(),
             remote(server(ahead=ahead), 7, "web\x1b", ahead * MS))
        equal(causes(), dict(sleep=380, network=10))
        answer = report()
        first = answer["findings"][0]
        assert "for api[10] on web\x1b on tcp 10.0.0.2:80 (inferred), which " \
               "slept" in first["text"], first["text"]
        equal((first["culprit"]["machine"], first["culprit"]["pid"]),
              ("web\x1b", 10))
        assert "itid" not in first["culprit"]
        assert "may be off by 100 " in "".join(answer["notes"]), answer
        equal(sum(each["total_ns"] for each in answer["subject"]["causes"]),
              answer["subject"]["whole_ns"])
    assert b"\x1b" not in ask("report")
    equal(query("select t.name, machine_id, sum(dur) from critical_path join "
                "thread t using (utid) where kind = 'timer'"),
          [("api", 1, 380 * MS)])


def test_it_stops_at_the_socket_where_the_other_end_is_in_doubt():
    for others in ([remote(server("192.0.2.9"), 7, "nat")],
                   [remote(server(), 7, "untied", trip=0)],
                   [remote(server(), 7, "far", trip=900 * MS)],
                   [remote(server(), 7, "a"), remote(server(), 8, "b")]):
        save(*client().told(), *others)
        equal(causes(), dict(network=400))
    save(*client().told(), remote(server(), 7, "untied", trip=0))
    assert "does not tie untied's clock" in "".join(report()["notes"])


def test_a_server_that_only_waits_to_accept():
    story = Story(500)
    story.process(10, "api")
    story.wait(10, 1, 25, "accept", inet("listener", 80, address=SERVER),
               ending="packet")
    story.fork(26, 10, 11, "worker", is_thread=True)
    story.wait(10, 27, None, "accept", inet("listener", 80, address=SERVER))
    story.nap(11, 30, 410)
    story.exit(415, 11)
    save(*client().told(), remote(story, 7, "web"))
    equal(causes(), dict(sleep=380, network=10))
    equal(report()["findings"][0]["culprit"]["tid"], 11)

    story.wait(11, 28, 29, "recvfrom", end("server", "192.0.2.9"),
               ending="packet")
    save(*client().told(), remote(story, 7, "web"))
    equal(causes(), dict(network=400))


def test_each_machine_reads_as_it_would_alone():
    stories = [random_story(seed) for seed in (1, 2, 3)]
    for index, story in enumerate(stories):
        save(*story.told(), path=str(index))
    save(*stories[0].told(), remote(stories[1], 7, "one", -3 * MS),
         remote(stories[2], 8, "two", 300 * MS))

    def plain(answer):
        return {key: value for key, value in answer.items() if key in (
            "findings", "subject", "processes", "stalls", "events", "cpus")}

    for index, name in enumerate(("host", "ONE", "8")):
        chosen = f"{TRACE} --machine {name}"
        equal(plain(report(path=chosen)), plain(report(path=index)))
        equal(tracks(chosen), tracks(index))
        equal([{**each, "machine": 0} for each in dump("-e kernel", chosen)],
              [{**each, "machine": 0} for each in dump("-e kernel", index)])
        sql = "select tid, state, sum(dur) from thread_state join thread " \
              "using (utid) where machine_id = {} group by 1, 2"
        equal(query(sql.format(index)), query(sql.format(0), index))
        equal(query("select distinct machine_id from thread", chosen),
              [(index,)])

    equal([each["machine"] for each in report()["other_machines"]],
          ["one", "two"])
    equal({each["machine"] for each in dump()}, {"host", "one", "two"})
    equal(query("select count(*) = count(distinct id), count(distinct ucpu) "
                "= 3 * count(distinct cpu) from sched"), [(1, 1)])
    assert "this is host alone" in attempt("tracks").stderr
    for verb in "report", "dump", "view", "cut -o out":
        result = attempt(f"{verb} --machine three")
        equal(result.returncode, 1)
        assert "but host, one, two" in result.stderr, result


def test_a_filter_finds_its_machine():
    save(*client().told(), remote(server(), 7, "web"))
    equal(report("--comm api")["machine"], "web")
    equal(json.loads(ask(f"diff {TRACE} {TRACE} --machine web --json"))
          ["change_ns"], 0)


def test_cut_takes_one_machine_out():
    save(*client().told(), remote(server(ahead=9), 7, "web", 9 * MS))
    assert "cut --machine NAME" in attempt("cut -o out").stderr
    ask("cut --machine web -o out")
    answer = report(path="out")
    equal(answer["other_machines"], [])
    equal([each["process"] for each in answer["processes"]],
          ["ringside", "api"])


def test_too_many_machines_are_refused():
    save(*(dict(machine_id=machine) for machine in range(1, 300)))
    assert "more than 256 machines" in attempt("report").stderr


@slow
def test_the_importer_has_the_same_times():
    save(*client().told(), remote(server(ahead=5), 7, "web", 5 * MS + 123))
    (first,), = query("select min(ts) from sched join thread using (utid) "
                      "where machine_id and tid = 10 and dur = 5e6 - 1")
    ask_importer(TRACE, "machines", clean=False, same=f"""exists (select 1 from
        sched join thread using (utid) where machine_id and ts = {first})""")


main(needs_module=False)
