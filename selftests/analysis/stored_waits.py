#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What switches, wakings and dumps say of waits, as the model merges it."""

import os

from asking import TRACE, agreement, ask, dump, rows, tracks
from harness import Skip, equal, main
from pftrace import ask_importer
from traces import (BLOCKED, LINUX, MS, START, child, futex, inet, inode,
                    kernel, process, save, sleep, sleeper, subject, switch,
                    symbols, woken)

BEGIN = [LINUX, process(10, "app", threads=[11, 12]), process(20, "db"),
         switch(0, 0, 0, 10), switch(0, 0, 0, 20, cpu=1)]


def states(tid, *keys):
    """Each finished state's name, start and length, and then those keys."""
    def value(facts, key):
        found = facts.get(key)
        return found["tid"] if isinstance(found, dict) else found

    return [(row["state"], row["start_time"], row["dur"],
             *(value(row["resolved"], key) for key in keys))
            for row in rows("process_thread_data", f"--width 0 --tid {tid}")]


def described(*objects):
    save(*BEGIN, *(sleeper(1, 11, "read", each) for each in objects))
    return [each["args"] for each in dump("-e sleeper")]


def identities(*objects):
    """Numbered in the order in which they are first met."""
    met = {}
    return [met.setdefault((each["object_type"] == "udp", each["object_id"]),
                           len(met)) for each in described(*objects)]


def test_a_wait_has_what_each_event_says():
    save(*BEGIN, symbols("folio_wait_bit"), sleep(1, "futex"),
         woken(5, 10, "thread", futex(10, 0x1000, True), owner_tid=12,
               waker_call="futex", call="futex", cpu=1),
         switch(6, 0, 0, 10), sleep(7, place="fault", state=BLOCKED),
         kernel(8, 10, sched_blocked_reason=dict(pid=10, caller=1, io_wait=1)),
         woken(10, 10, "device", interrupt="virtio1"), switch(11, 0, 0, 10))
    equal(states(10, "call", "place", "function", "object", "owner",
                 "ended_by", "waker_call", "interrupt_name")[1::3],
          [("S", 1, 4, "futex", None, None, "0x1000", 12, "thread", "futex",
            None),
           ("D-IO", 7, 3, None, "fault", "folio_wait_bit", None, None,
            "device", None, "virtio1")])
    lines = ask("dump -e sched_switch,sched_waking").decode().splitlines()
    assert lines[2].endswith(" call=futex"), lines
    assert (" object=0x1000 object_type=mutex object_id=1 owner_tid=12"
            " ended_by=thread waker_call=futex") in lines[3], lines


def test_a_packet_is_its_senders():
    for ending, irq, waker in (("sender", True, 20), ("packet", True, None),
                               ("signal", False, 20), ("signal", True, None),
                               ("timeout", True, None)):
        save(*BEGIN, sleep(1, "recvfrom"), switch(6, 0, 0, 10),
             woken(5, 10, ending, cpu=1, irq=irq))
        equal(states(10, "ended_by", "waker")[1:],
              [("S", 1, 4, ending, None), ("R", 5, 1, None, waker)])


def test_a_waking_on_the_way_to_sleep():
    save(*BEGIN, woken(1, 10, cpu=1, waker_call="write"), sleep(2, "read"),
         switch(5, 0, 0, 10), sleep(6, "pause"), switch(9, 0, 0, 10))
    equal(states(10, "call", "waker_call", "waker"),
          [("Running", 0, 2, None, None, None),
           ("S", 2, 0, "read", "write", None), ("R", 2, 3, None, None, 20),
           ("Running", 5, 1, None, None, None),
           ("S", 6, 3, "pause", None, None)])


def test_waits_that_began_before_the_trace():
    save(*BEGIN, sleeper(-5, 11, "read", inode("pipe", 7)),
         woken(3, 11), woken(4, 12, "timeout", call="nanosleep"),
         woken(5, 13, "device", call="fsync", state=BLOCKED, is_io=True),
         woken(6, 14), switch(9, 10, 1, 14))
    equal([states(tid, "call", "object", "ended_by")[0]
           for tid in range(11, 15)],
          [("S", 0, 3, "read", "pipe", "thread"),
           ("S", 0, 4, "nanosleep", None, "timeout"),
           ("D-IO", 0, 5, "fsync", None, "device"),
           ("R", 6, 3, None, None, None)])


def test_threads_that_never_run():
    save(*BEGIN, sleep(MS, "futex"), switch(9 * MS, 20, 1, 0, cpu=1),
         sleeper(10 * MS, 11, "futex", futex(10, 0x1000, True), owner_tid=12))
    equal(sorted(each["tid"] for each in tracks() if each["name"] == "state"),
          [10, 11, 20])


def test_a_sleep_is_known_again_after_a_loss():
    loss = dict(ftrace_events=dict(
        cpu=1, lost_events=3, previous_bundle_end_timestamp=START + 4,
        event=switch(10, 20, 0, 20, cpu=1)["ftrace_events"]["event"]))
    save(*BEGIN, sleep(1, "read"), loss, switch(20, 0, 0, 10),
         woken(15, 10, "thread", inode("pipe", 1), call="read", cpu=1))
    equal([each for each in states(10, "object") if each[0] == "S"],
          [("S", 10, 5, "pipe")])


def test_an_owners_number_is_reused():
    def wait(time):
        return [sleep(time, "futex"), switch(time + 2, 0, 0, 10),
                woken(time + 1, 10, owner_tid=12, cpu=1)]

    save(*BEGIN, *wait(1), *wait(10),
         kernel(6, 20, cpu=1, task_newtask=dict(pid=12, comm="new")))
    equal([row["resolved"]["owner"]["thread"]
           for row in rows("process_thread_data", "--width 0 --tid 10")
           if row["state"] == "S"], ["app", "new"])


def test_names():
    equal([(each["object"], each.get("client")) for each in described(
        inet("client", 5432, 40000), inet("server", 5432, 40000),
        inet("listener", 80, address="0.0.0.0"), inet(None, 80, 40000),
        inet("client", 53, 40000, "udp", "::1"),
        inode("unix", 5, "/run/x.sock"), inode("unix", 6), inode("pipe", 7),
        inode("file_lock", 8, "/lock"), child(12))],
        [("tcp 127.0.0.1:5432", "127.0.0.1:40000")] * 2 +
        [("tcp 0.0.0.0:80", None), ("tcp 127.0.0.1:80", "127.0.0.1:40000"),
         ("udp [::1]:53", "[::1]:40000"), ("unix /run/x.sock", None),
         ("unix", None), ("pipe", None), ("/lock", None), ("child", None)])


def test_both_ends_have_one_identity():
    equal(identities(
        inet("client", 80, 40000), inet("server", 80, 40000),
        inet("client", 80, 40001), inet("listener", 80),
        inet("client", 80, 40000, network="2"),
        inet("client", 80, 40000, address="10.0.0.1", network="1"),
        inet("server", 80, 40000, address="10.0.0.1", network="2"),
        inet("client", 53, 40000, "udp"),
        inet("server", 53, 0, "udp", "0.0.0.0")), [0, 0, 1, 2, 3, 4, 4, 5, 5])
    equal(identities(
        inode("unix", 9, role="client"),
        inode("unix", 9, role="client", peer_inode=5),
        inode("unix", 5, role="server", peer_inode=9),
        inode("unix", 1, peer_inode=2), inode("unix", 2, peer_inode=1),
        inode("pipe", 1), inode("pipe", 1, is_writing=True),
        inode("pipe", 1, device=2)), [0, 0, 0, 1, 1, 2, 2, 3])
    equal(identities(
        futex(10, 0x1028), futex(10, 0x102c), futex(20, 0x1028),
        futex(10, 0x2000, True), futex(10, 0x2004, True),
        dict(type="futex", inode=3, offset=64, address=0x5040),
        dict(type="futex", inode=3, offset=64, address=0x7040)),
        [0, 0, 1, 2, 3, 4, 4])


def test_references_that_lead_nowhere():
    bundle = woken(5, 10, "thread", inode("pipe", 1), cpu=1)
    table = bundle["ftrace_events"]["waits"]
    table["waits"][0].update(objects=[9], waker_call=9)
    other = sleep(1, "read")
    other["ftrace_events"]["waits"]["switch_wait"] = [7, 1, 1]
    save(*BEGIN, other, bundle, switch(6, 0, 0, 10))
    equal(states(10, "call", "object", "waker_call", "ended_by")[1],
          ("S", 1, 4, None, None, None, "thread"))


def test_a_label_is_neither_a_function_nor_an_event():
    save(*BEGIN, symbols("read pipe"), sleep(1, "read", state=BLOCKED),
         kernel(5, 10, sched_blocked_reason=dict(pid=10, caller=1,
                                                 is_label=1)),
         woken(5, 10, cpu=1))
    equal(states(10, "function")[1], ("D", 1, 4, None))
    equal(dump("-e sched_blocked_reason"), [])


def test_the_importer_has_the_same_states():
    if not os.environ.get("TRACE_PROCESSOR"):
        raise Skip("TRACE_PROCESSOR is not set")
    # Importers drop a CPU's first compact switch.
    save(*BEGIN[:3], subject(10, pids=[10]), sleeper(0, 11, "read"),
         sleep(0, state=0), sleep(0, state=0, cpu=1),
         sleep(0, None, 10, state=0), sleep(0, None, 20, state=0, cpu=1),
         woken(3, 11),
         sleep(4, "read", 11), woken(5, 10, "thread", inode("pipe", 1)),
         woken(6, 11, cpu=1), sleep(7, "read", 10), sleep(9, "read", 11),
         sleep(12, "read"), sleep(12, "read", cpu=1))
    ask_importer(TRACE, "waits", **agreement(waits=True))


main(needs_module=False)
