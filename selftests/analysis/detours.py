#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Detours, fates and quotas, from their stored events to the model."""

import random
import signal

from asking import histories, report
from harness import equal, main
from traces import (LINUX, MS, PREEMPTED, SLEEPING, generic, kernel, process,
                    save, span, switch, track)

BEGIN = [LINUX, process(10, "app", threads=[11]), process(20, "shell"),
         switch(0, 0, 0, 10), switch(0, 0, 0, 20, cpu=1)]
STOPPED = 4
SI_USER, SI_KERNEL = 0, 0x80
NET_RX = 3


def sample(ms, kind, length=4, tid=10, **fields):
    return generic(ms, tid, f"in_{kind}", us=length * 1000, **fields)


def exact(start, end, first, last, tid=10, **fields):
    return [kernel(start * MS, tid, **{first: fields}),
            kernel(end * MS, tid, **{last: {}})]


def softirq(start, end):
    return exact(start, end, "softirq_entry", "softirq_exit", vec=NET_RX)


def reclaim(start, end, of="memcg"):
    return exact(start, end, f"mm_vmscan_{of}_reclaim_begin",
                 f"mm_vmscan_{of}_reclaim_end")


def ends(ms=100):
    return [switch(ms * MS, 10, SLEEPING, 0),
            switch(ms * MS, 20, SLEEPING, 0, cpu=1)]


def detours(*packets, end=100):
    """Those of thread 10, in ms."""
    save(*BEGIN, *packets, *ends(end))
    return {f"{kind} {name}".strip(): time / MS
            for kind, names in histories()[10]["detours_ns"].items()
            for name, time in names.items()}


def test_each_sample_stands_for_its_length():
    equal(detours(sample(4, "call", name="read"), sample(8, "fault"),
                  sample(12, "call", name="read"), sample(16, "swap"),
                  sample(17, "irq", 1, name="nvme0"), sample(60, "reclaim"),
                  sample(20, "softirq", 3, name="NET_RX"),
                  sample(50, "hypervisor", 25)),
          {"call read": 8, "fault": 4, "swap": 4, "interrupt nvme0": 1,
           "interrupt NET_RX": 3, "hypervisor": 25, "reclaim (unknown)": 4})


def test_a_sample_is_spread_over_short_runs():
    naps = [packet for ms in range(1, 90, 10) for packet in (
        switch(ms * MS, 10, SLEEPING, 0), switch((ms + 9) * MS, 0, 0, 10))]
    equal(detours(*naps, sample(20, "fault")), {"fault": 4})


def test_time_stolen_from_an_idle_cpu_is_not_the_next_threads():
    nap = switch(MS, 10, SLEEPING, 0), switch(500 * MS, 0, 0, 10)
    stolen = detours(*nap, sample(502, "hypervisor", 400), end=1000)
    assert stolen["hypervisor"] <= 12, stolen


def test_exact_slices_nest_and_replace_samples():
    equal(detours(
        generic(9, 10, "memory_limit", cgroup="/a"), *reclaim(10, 30),
        sample(12, "reclaim"), *softirq(20, 26), sample(24, "softirq",
                                                        name="softirq"),
        *exact(21, 22, "irq_handler_entry", "irq_handler_exit", name="eth0"),
        sample(40, "irq", 1, name="eth0"), sample(32, "call", name="write"),
        sample(50, "irq", 1, name="local_timer"), *reclaim(60, 62, "direct")),
        {"reclaim /a": 14, "interrupt NET_RX": 5, "interrupt eth0": 1,
         "call write": 4, "interrupt local_timer": 1, "reclaim": 2})
    equal([(row["name"], row["count"], row["total_ns"] / MS, row["sampled"])
           for row in report()["interrupts"]],
          [("NET_RX", 1, 6, False), ("eth0", 1, 1, False),
           ("local_timer", 0, 1, True)])


def test_reclaim_counts_only_while_the_thread_runs():
    equal(detours(*reclaim(10, 50), switch(20 * MS, 10, SLEEPING, 0),
                  switch(45 * MS, 0, 0, 10)), {"reclaim (unknown)": 15})


def test_detours_never_exceed_the_running_time():
    for seed in range(5):
        choose = random.Random(seed)
        starts = choose.sample(range(1, 99, 3), 10)
        found = detours(
            *(packet for ms in starts for packet in softirq(ms, ms + 2)),
            *(sample(choose.randrange(100), "fault", choose.randint(1, 30))
              for _ in range(50)))
        equal(found["interrupt NET_RX"], 20)
        assert 70 <= found["fault"] <= 80, found


def sent(ms, by, sig, code=SI_USER, to=10):
    return generic(ms, by, "signal_sent", pid=to, sig=sig, code=code)


def fate(*packets):
    """That of process 10, with each thread as its tid."""
    def plain(facts):
        return facts.get("tid") or {
            key: plain(value) if isinstance(value, dict) else value
            for key, value in facts.items()}

    save(*BEGIN, *packets, *ends())
    return plain(histories()[10].get("fate", {}))


def test_how_a_process_ended():
    def died(sig):
        return generic(9, 11, "exit", status=sig)

    at = dict(time_ns=9 * MS)
    term = signal.SIGTERM
    equal(fate(sent(1, 20, term)), {})
    equal(fate(generic(9, 11, "exit")), dict(at, exit_code=0))
    equal(fate(sent(1, 20, term), died(3 << 8)), dict(at, exit_code=3))
    equal(fate(sent(1, 20, term), sent(2, 10, term), died(term)),
          dict(at, signal=term, sender=20))
    equal(fate(sent(1, 20, 2, SI_KERNEL), sent(2, 10, 2), died(2)),
          dict(at, signal=2))
    equal(fate(sent(1, 11, 6), died(0x80 | 6)), dict(at, signal=6, sender=11))
    equal(fate(sent(9, 20, 9), sent(10, 11, 9)), dict(at, signal=9, sender=20))


def test_oom_kills():
    killed = dict(time_ns=9 * MS, signal=9)
    marked = kernel(9 * MS, 20, mark_victim=dict(pid=11))
    equal(fate(marked), dict(killed, oom_kill=dict(allocator=20)))
    equal(fate(generic(9, 20, "oom_kill", pid=10, cgroup="/a", limit=8,
                       resident=7), sent(9, 20, 9, SI_KERNEL), marked),
          dict(killed, oom_kill=dict(cgroup="/a", limit_bytes=8,
                                     resident_bytes=7, allocator=20)))
    # The kernel also marks a task that is dying for another reason.
    equal(fate(sent(8, 20, 9), marked),
          dict(time_ns=8 * MS, signal=9, sender=20))


def test_each_stop_has_its_own_sender():
    save(*BEGIN, sent(1, 20, signal.SIGSTOP, to=11),
         switch(2 * MS, 10, STOPPED, 0), switch(5 * MS, 0, 0, 10),
         sent(6, 20, signal.SIGTSTP, SI_KERNEL),
         switch(7 * MS, 10, STOPPED, 0), switch(9 * MS, 0, 0, 10), *ends())
    equal([(stop["signal"], stop.get("sender", {}).get("tid"))
           for stop in histories()[10]["stops"]],
          [(signal.SIGSTOP, 20), (signal.SIGTSTP, None)])


def throttled(uuid, cgroup, *periods, cpu=0):
    return [track(uuid, cgroup), *(
        span(start * MS, end * MS, uuid, "throttled", "throttle", cpu=cpu,
             cgroup=cgroup) for start, end in periods)]


def held(*packets):
    """Thread 10 waits for CPU 0 from 10 to 90 ms."""
    save(*BEGIN, switch(10 * MS, 10, PREEMPTED, 0), switch(90 * MS, 0, 0, 10),
         *packets, *ends())
    wait, = report("-p 10")["latencies"]
    return wait["throttled_ns"] / MS, wait.get("cgroup")


def joins(ms, path, event="task_cgroup"):
    return generic(ms, 10, event, pid=10, path=path)


def test_a_thread_is_held_by_the_cgroup_that_it_is_in_at_the_time():
    quotas = [*throttled(1, "/a", (5, 30), (35, 95)),
              *throttled(2, "/b", (0, 60), (70, 100)),
              *throttled(3, "/a", (0, 100), cpu=1)]
    equal(held(joins(0, "/a/x"), joins(95, "/"), *quotas), (75, "/a"))
    equal(held(joins(0, "/a"), joins(20, "/b"), joins(50, "/b"), *quotas),
          (70, "/b"))


def test_version_1_has_its_own_paths():
    quotas = [*throttled(1, "/a", (10, 20)), *throttled(2, "/b", (10, 80))]
    equal(held(joins(0, "/a"), joins(0, "/b", "task_cpu_cgroup"),
               joins(5, "/a/x"), *quotas), (70, "/b"))


def test_the_quota_may_be_an_ancestors():
    equal(held(joins(0, "/a/b/c"), *throttled(1, "/a", (10, 20)),
               *throttled(2, "/a/b", (10, 85)),
               *throttled(3, "/a/b/c", (10, 85))), (75, "/a/b"))


main(needs_module=False)
