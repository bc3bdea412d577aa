#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The first finding, for stories whose cause is known."""

import json
import os
import random

from asking import ask, report
from harness import equal, main, sh
from story import RECORDER, Story, ns, random_story
from traces import (PREEMPTED, SLEEPING, child, event, futex, generic, inet,
                    inode, kernel, marker, sleep, span, subject, switch, track,
                    woken)


def first(story, options=""):
    story.save()
    return report(options)["findings"][0]


def gist(finding):
    """Its kind, its share in percent, and its culprit."""
    return (finding["kind"], round(100 * finding["share"]),
            finding["culprit"] and finding["culprit"]["tid"])


def alarms(story, options=""):
    story.save()
    return [each["text"] for each in report(options)["findings"]
            if each["alarm"]]


def ask_and_wait(story, client, server, start, end, port, own_port):
    story.wait(client, start, end, "recvfrom", inet("client", port, own_port),
               by=server, ending="sender")


def take_request(story, server, client, start, end, port, own_port,
                 call="epoll_wait"):
    story.wait(server, start, end, call, inet("server", port, own_port),
               by=client, ending="sender")


def curl(length=1000):
    story = Story(length)
    story.command(10, "curl")
    story.exit(length, 10)
    return story


def test_nothing_was_wrong():
    finding = first(curl())
    equal((finding["kind"], finding["alarm"], finding["text"]), (
        "none", False, "1.00 s of curl's 1.00 s (100%): running. Nothing held "
        "it up; --profile shows where the time went."))


def test_findings_come_first_and_in_one_order():
    story = curl()
    story.nap(10, 100, 600)
    story.wait(10, 650, 950, "read", inode("file", 5, "/data"),
               ending="device", function="folio_wait_bit")
    story.save()
    summary = json.loads(ask("report --json"))
    equal(next(iter(summary)), "findings")
    equal([each["kind"] for each in summary["findings"]],
          ["sleep", "disk", "running"])
    equal(ask("report").decode().splitlines()[1:4],
          [f"* {each['text']}" for each in summary["findings"]])
    assert "the disk in read on /data" in summary["findings"][1]["text"]


def proxied(others):
    """curl asks nginx, which asks a backend that sleeps."""
    story = curl()
    for pid, name in (20, "nginx"), (30, "backend"), (40, "visitor"):
        story.process(pid, name)
    ask_and_wait(story, 10, 20, 11, 990, 80, 5000)
    take_request(story, 20, 10, 1, 10, 80, 5000)
    take_request(story, 30, 20, 1, 12, 7003, 6000, "accept4")
    story.nap(30, 13, 983)
    last = 13
    for time in others:
        take_request(story, 20, 40, last, time, 80, 5000 + time)
        story.nap(40, last + 2, time - 1)
        last = time + 1
    return story, last


def test_a_chain_of_servers():
    story, last = proxied(())
    story.wait(20, last, 985, "epoll_wait", inet("client", 7003, 6000), by=30,
               ending="sender")
    equal(first(story)["text"],
          "970 ms of curl's 1.00 s (97%): waiting for nginx[20] on tcp "
          "127.0.0.1:80, which waited for backend[30] on tcp 127.0.0.1:7003, "
          "which slept. --off-cpu shows where it sleeps.")


def test_a_loop_is_followed_to_its_upstream_and_not_its_clients():
    story, last = proxied(range(50, 960, 50))
    story.wait(20, last, 985, "epoll_wait", inet("client", 7003, 6000), by=30,
               ending="sender")
    finding = first(story)
    equal(gist(finding), ("sleep", 97, 30))
    equal([link["inferred"] for link in finding["chain"]],
          [False, True, False])
    assert "(inferred)" in finding["text"]
    equal(first(story, "-p 20")["culprit"]["tid"], 30)


def test_packets_that_ksoftirqd_delivers_are_paired_with_their_senders():
    """Unless the answer was long on its way."""
    for late, expected in (1, ("sleep", 90, 30)), (60, ("network", 96, 10)):
        story = curl()
        story.process(20, "nginx")
        story.process(30, "backend")
        story.process(40, "visitor")
        take_request(story, 20, 10, 1, 10, 80, 5000)
        take_request(story, 30, 20, 1, 12, 7003, 6000, "recvfrom")
        story.nap(30, 13, 910)
        take_request(story, 20, 40, 13, 500, 80, 5001)
        story.wait(30, 911, None, "recvfrom", inet("server", 7003, 6000))
        story.wait(20, 501, 912, "epoll_wait", inet("client", 7003, 6000),
                   ending="packet")
        story.wait(20, 913, None, "epoll_wait", inet("listener", 80))
        story.wait(10, 11, 913 + late, "recvfrom", inet("client", 80, 5000),
                   ending="packet")
        equal(gist(first(story)), expected)


def test_a_loop_with_no_upstream_blames_nobody():
    story, last = proxied(range(50, 960, 50))
    story.wait(20, last, 985, "epoll_wait")
    finding = first(story)
    equal(gist(finding), ("wait", 97, 20))
    assert ("nginx[20] on tcp 127.0.0.1:80, which was 97% idle and served at "
            "least 19 other connections") in finding["text"], finding["text"]


def test_a_quick_upstream_is_not_the_slow_one():
    story = curl()
    for pid, name in (20, "node"), (30, "cache"), (40, "visitor"):
        story.process(pid, name)
    ask_and_wait(story, 10, 20, 11, 990, 80, 5000)
    take_request(story, 20, 40, 12, 980, 80, 5001)
    take_request(story, 30, 20, 1, 981, 11211, 6000, "recvfrom")
    story.wait(20, 982, 985, "epoll_wait", inet("client", 11211, 6000), by=30,
               ending="sender")
    equal(gist(first(story)), ("wait", 97, 20))


def convoy(is_mutex=True):
    """A compactor sleeps with the lock, and three workers queue for it."""
    story, lock = Story(1000), futex(10, 0x55d0c0, is_mutex)
    story.process(10, "db", threads=range(11, 17))
    story.wait(10, 1, None, "epoll_wait", inet("listener", 5432))
    story.nap(11, 5, 900)
    for tid in 12, 13, 14:
        story.wait(tid, 10, 890 + tid, "futex", lock, by=tid - 1)
    for tid in 15, 16:
        story.wait(tid, 1, 999, "futex", futex(10, 0x9000), by=11)
    return story


def test_a_lock_and_its_holder_beside_an_idle_pool():
    for is_mutex in True, False:
        for options in "-p 10", "":
            finding = first(convoy(is_mutex), options)
            equal((finding["kind"], finding["culprit"]["tid"],
                   finding["total_ns"]), ("lock", 11, ns(3 * 893)))
            assert ("for the lock at 0x55d0c0, released by db[11], which slept"
                    in finding["text"]), finding["text"]


def test_an_idle_service_is_no_alarm():
    story = Story(1000)
    story.process(10, "db", threads=(11, 12, 13))
    story.process(20, "shell")
    story.wait(20, 1, None, "read", inode("terminal", 3, "/dev/pts/0"))
    story.wait(10, 1, 500, "accept4", inet("listener", 5432), ending="packet")
    story.wait(10, 502, None, "accept4", inet("listener", 5432))
    story.wait(11, 1, 501, "futex", futex(10, 0x9000), by=10)
    story.wait(11, 503, None, "futex", futex(10, 0x9000))
    story.wait(12, 1, None, "futex", futex(10, 0x9000))
    story.nap(13, 1, 998)
    for options in "-p 10", "":
        equal(alarms(story, options), [])
        equal(first(story, options)["kind"], "none")


def test_the_master_of_an_idle_server_is_not_its_subject():
    story = Story(1000)
    story.process(10, "nginx")
    story.process(11, "nginx", ppid=10)
    story.wait(10, 1, None, "rt_sigsuspend")
    story.wait(11, 1, None, "epoll_wait", inet("listener", 80))
    equal(alarms(story, "-p 10"), [])


def test_tries_that_time_out_are_one_wait():
    story, gil = curl(), futex(10, 0x7000)
    story.fork(1, 10, 11, "worker", is_thread=True)
    for time in range(10, 900, 10):
        story.wait(10, time, time + 9.9, "futex", gil)
    story.wait(10, 900, 910, "futex", gil, by=11)
    story.exit(950, 11)
    finding = first(story)
    equal((finding["total_ns"], finding["chain"][0]["peer"]["tid"]),
          (ns(900), 11))


def test_a_timeout_says_so():
    story = curl()
    story.process(20, "nameserver")
    take = inet("server", 53, kind="udp")
    story.wait(20, 1, 9, "recvfrom", take, by=10, ending="sender")
    story.wait(20, 11, None, "recvfrom", take)
    story.wait(10, 10, 960, "poll", inet("client", 53, 4000, kind="udp"))
    finding = first(story)
    equal(finding["kind"], "timeout")
    assert "on udp 127.0.0.1:53 until that timed out" in finding["text"]


def test_a_server_that_polls_no_socket_is_not_idle():
    def peer(*polled):
        story = curl()
        story.process(20, "postgres")
        take_request(story, 20, 10, 1, 9, 5432, 4000)
        story.wait(20, 11, None, "epoll_wait", *polled)
        story.wait(10, 10, 960, "poll", inet("client", 5432, 4000))
        return first(story)["chain"][0]["peer"]

    equal(peer(inode("pipe", 1), inode("signals", 2))["tid"], 20)
    equal(peer(inode("pipe", 1), inet("server", 5432, 4000)), None)


def test_a_full_pipe_names_its_reader():
    story = curl()
    story.process(20, "gzip")
    story.wait(10, 10, 910, "write", inode("pipe", 7, is_writing=True), by=20)
    finding = first(story)
    equal(gist(finding), ("running", 90, 20))
    assert finding["alarm"]
    assert "full pipe, read by gzip[20]" in finding["text"]


def test_a_call_that_we_know_nothing_of():
    story = curl()
    story.process(20, "holder")
    story.nap(20, 1, 900)
    story.wait(10, 10, 910, "semtimedop", by=20)
    assert ("waiting in semtimedop for holder[20], which slept"
            in first(story)["text"])


def test_a_pool_is_held_up_by_any_call_but_those_that_take_input():
    for call, kind in ("statx", "sleep"), ("msgrcv", "none"):
        story = Story(1000)
        story.process(10, "pool", threads=[11])
        story.process(20, "fuse")
        story.nap(20, 1, 900)
        story.wait(10, 1, None, "accept4", inet("listener", 80))
        story.wait(11, 2, 999, call, by=20)
        equal(first(story, "-p 10")["kind"], kind)


def test_the_path_stays_with_the_child_that_ended_last():
    story = curl()
    story.fork(1, 10, 11, "long")
    story.nap(11, 2, 990)
    story.exit(995, 11)
    for pid in range(12, 20):
        time = (pid - 12) * 100 + 2
        story.fork(time, 10, pid, "short")
        story.wait(10, time + 1, time + 99, "wait4", child(), by=pid)
        story.exit(time + 99, pid)
    story.wait(10, 810, 995, "wait4", child(), by=11)
    equal(gist(first(story))[1:], (99, 11))


def deadlock(end=None, **ending):
    story = Story(1000)
    story.command(10, "timeout")
    story.fork(1, 10, 20, "bank")
    for tid in 21, 22:
        story.fork(2, 20, tid, f"teller{tid}", is_thread=True)
    story.wait(20, 5, end, "futex", futex(20, 0x100), owner_tid=21, **ending)
    for tid, other in (21, 22), (22, 21):
        story.wait(tid, 10, end, "futex", futex(20, 0x1000 * other, True),
                   owner_tid=other, **ending)
    return story


def test_a_deadlock_has_its_threads_and_locks():
    killed = deadlock(990, by=10, ending="signal")
    killed.wait(10, 3, 989, "rt_sigsuspend", ending="timer")
    killed.wait(10, 991, 995, "rt_sigsuspend", by=22, ending="signal")
    for tid in 20, 21, 22, 10:
        killed.exit(995 + (tid == 10), tid)

    for story in deadlock(), killed:
        finding = first(story)
        equal(finding["kind"], "deadlock")
        for own, other in (21, 22), (22, 21):
            assert (f"teller{own}[{own}] of bank waits for the lock at "
                    f"{0x1000 * other:#x}, held by teller{other}[{other}]"
                    in finding["text"]), finding["text"]
        assert "sleep" not in [each["kind"] for each in report()["findings"]]


def test_a_parent_that_never_reads_its_childs_pipe():
    story = Story(1000)
    story.command(10, "app")
    story.fork(1, 10, 11, "yes")
    story.wait(11, 5, 991, "write", inode("pipe", 7, is_writing=True), by=10)
    story.wait(10, 4, 990, "wait4", child(), ending="signal")
    story.exit(992, 10)
    finding = first(story)
    equal(gist(finding), ("hang", 99, 11))
    assert "for app[10], which was waiting for it in turn" in finding["text"]


def test_a_disk_that_was_idle_is_not_called_slow():
    for start, is_held_back in (11, False), (899, True):
        story = curl()
        story.wait(10, 10, 900, "write", ending="device",
                   function="wait_on_buffer")
        story.add(track(3, "Block requests"), track(4, "vda", parent_uuid=3),
                  span(ns(start), ns(900), 4, "write vda", "block",
                       device="vda", bytes=4096, tid=10))
        text = first(story)["text"]
        assert "for the disk (vda)" in text, text
        equal("io.max" in text, is_held_back)


def test_a_main_thread_that_waits_for_its_pool():
    story = Story(1000)
    story.process(10, "app", threads=[11, 12])
    story.wait(12, 1, None, "futex", futex(10, 0x9000))
    story.nap(11, 1, 900)
    story.wait(10, 2, 901, "futex", futex(10, 0x8000), by=11)
    equal(gist(first(story, "-p 10")), ("sleep", 90, 11))


def test_a_call_in_which_the_kernel_polls():
    story = curl()
    story.process(20, "holder")
    story.nap(20, 1, 900)
    for time in range(10, 900, 10):
        story.wait(10, time, time + 9.9, "openat")
    story.wait(10, 900, 905, "openat", by=20)
    equal(gist(first(story)), ("sleep", 89, 20))


def test_a_connect_is_not_a_send():
    story = curl()
    story.wait(10, 10, 990, "poll", inet("client", 80, 5000, is_writing=True,
                                         is_connecting=True), ending="packet")
    text = first(story)["text"]
    assert "to connect to tcp 127.0.0.1:80" in text and "SYN" in text, text


def test_a_daemon_that_sleeps_is_no_alarm():
    story = Story(1000)
    story.process(10, "logger")
    story.nap(10, 1, 990)
    finding = first(story, "-p 10")
    equal((finding["kind"], finding["alarm"]), ("none", False))
    assert "(99%): sleeping" in finding["text"], finding["text"]


def test_threads_that_queue_beside_an_idle_cpu():
    story = curl()
    story.nap(RECORDER, 1, 999)
    story.fork(1, 10, 11, "curl", is_thread=True)
    story.add(switch(ns(2), 11, PREEMPTED, 0, story.cpus[11]))
    for time in range(10, 990, 20):
        story.add(switch(ns(time), 10, PREEMPTED, 11, 1),
                  switch(ns(time + 10), 11, PREEMPTED, 10, 1))
    story.exit(999, 11)
    finding = first(story)
    equal((finding["kind"], finding["alarm"]), ("contention", True))
    assert "CPU 1 behind" in finding["text"] and "cpuset" in finding["text"]


def test_a_daemon_that_keeps_a_pipe_open():
    story = curl()
    story.fork(1, 10, 11, "start")
    story.fork(2, 11, 12, "agent")
    story.exit(3, 11)
    story.nap(12, 4, 989)
    story.wait(10, 5, 990, "read", inode("pipe", 7), by=12,
               waker_call="exit_group")
    story.exit(990, 12)
    assert "a pipe, kept open by agent[12]" in first(story)["text"]


def test_a_tracer_is_named():
    story = curl()
    story.process(20, "strace")
    story.add(sleep(ns(10), cpu=1, state=8), woken(ns(990), 10, cpu=2),
              switch(ns(990), 0, 0, 10, 1))
    finding = first(story)
    equal(gist(finding), ("stopped", 98, 20))
    assert "stopped by its tracer strace[20]" in finding["text"]


def test_a_hang_whose_owners_are_unknown():
    story = Story(1000)
    story.process(10, "app", threads=[11])
    story.add(subject(pids=[10]))
    for tid in 10, 11:
        story.wait(tid, 1, None, "futex", futex(10, 0x1000 * tid))
    finding = first(story)
    equal(finding["kind"], "hang")
    assert "All 2 threads of app[10]" in finding["text"]
    assert "Who holds those is unknown" in finding["text"]


def test_a_long_chain_keeps_its_end():
    for length in 7, 60:
        story = curl()
        for step in range(length):
            story.process(100 + step, f"stage{step}")
            story.wait(99 + step if step else 10, 5, 990 - step, "read",
                       inode("pipe", step), by=100 + step)
        story.nap(99 + length, 2, 900)
        finding = first(story)
        equal(gist(finding), ("sleep", 90, 99 + length))
        assert len(finding["text"]) < 500, finding["text"]
        assert "written by stage0[100]" in finding["text"]
        assert (f"stage{length - 1}[{99 + length}], which slept"
                in finding["text"]), finding["text"]


def test_a_budget_blames_nobody():
    """A real-time task is behind a normal one only if it is throttled."""
    for prio, kind in (50, "throttled"), (120, "contention"):
        story = curl()
        story.process(20, "other")
        story.wait(20, 1, None, "pause")
        story.process(30, "hog")
        story.wait(30, 1, 99, "pause", ending="timer")

        def run(time, out, into, next_prio):
            return kernel(ns(time), out, 1, sched_switch=dict(
                prev_pid=out, prev_state=PREEMPTED, next_pid=into,
                next_prio=next_prio))

        story.add(switch(ns(100), 30, PREEMPTED, 0, 3), run(100, 10, 30, 120),
                  run(900, 30, 10, prio))
        finding = first(story)
        equal(gist(finding), (kind, 80, 30 if prio == 120 else 10))


def test_a_trace_with_no_endings_gets_its_senders_inferred():
    """Unless packets also wake it on an idle CPU, as a device's do."""
    def softirq(time, tid, cpu):
        packet = woken(ns(time), tid, cpu=cpu, irq=True)
        del packet["ftrace_events"]["waits"]
        return packet

    for from_device, culprit in (False, 20), (True, 10):
        story = curl()
        story.process(20, "server")
        story.add(switch(ns(1), 20, SLEEPING, 0, 2), softirq(9, 20, 1),
                  switch(ns(10), 0, 0, 20, 2),
                  switch(ns(10), 10, SLEEPING, 0, 1), softirq(900, 10, 2),
                  switch(ns(900), 0, 0, 10, 1))
        if from_device:
            story.add(switch(ns(910), 10, SLEEPING, 0, 1),
                      softirq(920, 10, 1), switch(ns(920), 0, 0, 10, 1))
        finding = first(story)
        equal((finding["culprit"]["tid"], finding["chain"][0]["inferred"]),
              (culprit, not from_device))


def test_what_takes_a_running_threads_time():
    for name, fields, kind, words in (
            ("in_irq", dict(name="eth0"), "interrupts", "interrupts of eth0"),
            ("in_hypervisor", {}, "hypervisor", "by the hypervisor"),
            ("in_fault", {}, "faults", "mostly handling page faults"),
            ("in_swap", {}, "memory", "short of memory, mostly swapping in"),
            ("in_call", dict(name="statx"), "none", "mostly in statx")):
        story = curl()
        story.add(*(generic(ms, 10, name, 1, us=9000, **fields)
                    for ms in range(10, 1000, 10)))
        finding = first(story)
        equal(finding["kind"], kind)
        assert words in finding["text"], finding["text"]


def test_only_an_oom_kill_that_concerns_the_subject():
    for victim, kind in (10, "oom"), (20, "none"):
        story = curl()
        story.process(20, "other")
        story.add(generic(999, victim, "oom_kill", story.cpus[victim],
                          pid=victim, cgroup="/a", limit=1 << 20))
        equal(first(story)["kind"], kind)
    assert ("the cgroup /a was at its limit of 1.0 MiB"
            in first(story, "-p 20")["text"])


def test_a_snapshot_is_about_its_trigger():
    story = curl()
    story.nap(10, 1, 999)
    story.process(20, "db", threads=[21])
    story.wait(20, 700, 900, "write", function="rwsem_down_write_slowpath",
               by=21)
    story.add(track(1, "Flight recorder"),
              event(ns(900), 1, "TYPE_INSTANT", "trigger blocked", "trigger",
                    tid=20, waited_ns=ns(200)))
    finding = first(story)
    equal(gist(finding), ("lock", 100, 21))
    assert "of db's wait of 200 ms" in finding["text"], finding["text"]


def requests(slow):
    story, lock = Story(1200), futex(10, 0x55d0c0, True)
    story.process(10, "api", threads=[11])
    for number in range(40):
        start = 1 + number * 20 + sum(100 for each in slow if each < number)
        extra = 100 * (number in slow)
        story.nap(10, start + 1, start + 9)
        if extra:
            story.wait(10, start + 10, start + 110, "futex", lock, by=11)
        story.add(marker(ns(start), 10, f"B|10|GET /{number}"),
                  marker(ns(start + 11 + extra), 10, "E|10"))
    story.save()
    return report("--slice 'GET *'")


def test_what_the_slowest_requests_did_that_the_median_did_not():
    summary = requests(slow=(7, 30))
    spread = summary["subject"]["requests"]
    equal([spread[key] for key in ("count", "median_ns", "worst_ns", "slow")],
          [40, ns(11), ns(111), 2])
    equal([gist(each) for each in summary["findings"]], [("lock", 100, 11)])
    assert b"40 requests: least 11.0 ms" in ask("report --slice 'GET *'")

    equal(gist(requests(slow=())["findings"][0]), ("sleep", 73, 10))
    equal(report("--slice nothing")["findings"][0]["kind"], "unknown")


def test_the_shares_add_up_to_the_whole():
    for seed in range(25):
        random_story(seed).save()
        start = random.Random(seed).randrange(900)
        for options, whole in (("", ns(1000) + 2), ("-p 20", None),
                               ("--slice job", None),
                               (f"--start {start}ms --end 950ms",
                                ns(950 - start))):
            found = report(f"--top 3 {options}")["subject"]
            equal((seed, sum(each["total_ns"] for each in found["causes"])),
                  (seed, found["whole_ns"]))
            if found["kind"] == "command":
                equal((seed, found["whole_ns"]), (seed, whole))


def test_a_large_trace_is_sampled_and_says_so():
    """The tables' totals are exact, so the estimates can be checked."""
    generate = f"{os.environ['RINGSIDE_BUILD']}/../selftests/bench/generate"
    sh(f"{generate} 1600000 convoy 1000 >ringside.pftrace")
    summary = report("-p 1000")
    found, total = summary["subject"], summary["total"]
    assert found["is_estimate"] and "estimates" in " ".join(summary["notes"])
    equal(sum(each["total_ns"] for each in found["causes"]), found["whole_ns"])
    equal(summary["findings"][0]["kind"], "lock")
    for estimate, exact in (
            (found["whole_ns"] + found["idle_ns"] + found["unknown_ns"],
             sum(total.values())),
            (summary["findings"][0]["total_ns"] + found["idle_ns"],
             total["sleeping_ns"])):
        assert abs(estimate / exact - 1) < 0.02, (estimate, exact)


main(needs_module=False)
