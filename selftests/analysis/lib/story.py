# SPDX-License-Identifier: GPL-2.0-only
"""Tells who waited for whom, and makes a trace of it. Times are in ms.

Each thread has a CPU of its own, and runs whenever it is not waiting."""

import random

from traces import (BLOCKED, LINUX, MS, PREEMPTED, SLEEPING, child, futex,
                    inet, inode, kernel, marker, process, save, sleep, sleeper,
                    span, subject, switch, symbols, track, woken)

RECORDER, DEAD = 9, 0x10
FUNCTIONS = ("jbd2_log_wait_commit", "wait_on_buffer", "folio_wait_bit",
             "rwsem_down_write_slowpath")


def ns(ms):
    return round(ms * MS)


class Story:
    def __init__(self, length):
        self.length = length
        self.cpus, self.pids = {}, {}
        self.packets = [LINUX, symbols(*FUNCTIONS)]
        self.process(RECORDER, "ringside")

    def add(self, *packets):
        self.packets += packets

    def _enter(self, tid, pid, time):
        self.cpus[tid], self.pids[tid] = len(self.cpus), pid
        if time:
            self.add(switch(0, 0, 0, 0, self.cpus[tid]))
        self.add(switch(time, 0, 0, tid, self.cpus[tid]))

    def process(self, pid, name, threads=(), ppid=1):
        """One that was there before the trace."""
        self.add(process(pid, name, ppid, threads))
        for tid in (pid, *threads):
            self._enter(tid, pid, 0)

    def fork(self, time, parent, tid, name, is_thread=False):
        self.add(kernel(ns(time), parent, self.cpus[parent], task_newtask=dict(
            pid=tid, comm=name, clone_flags=0x10000 * is_thread)))
        self._enter(tid, self.pids[parent] if is_thread else tid, ns(time) + 1)

    def command(self, pid, name):
        self.add(subject(pid, RECORDER))
        self.fork(0, RECORDER, pid, name)

    def exit(self, time, tid):
        cpu = self.cpus[tid]
        self.add(kernel(ns(time), tid, cpu, sched_process_exit=dict(pid=tid)),
                 switch(ns(time) + 2, tid, DEAD, 0, cpu))

    def wait(self, tid, start, end, call, *objects, by=None, ending=None,
             function=None, **more):
        """by is its waker. With no end, it outlasts the trace."""
        cpu = self.cpus[tid]
        self.add(sleep(ns(start), call, cpu=cpu,
                       state=BLOCKED if function else SLEEPING,
                       **{key: more.pop(key) for key in list(more)
                          if key in ("place", "is_memory_stall")}))
        if function:
            self.add(kernel(ns(start) + 1, tid, cpu, sched_blocked_reason=dict(
                pid=tid, caller=FUNCTIONS.index(function) + 1,
                io_wait=function in FUNCTIONS[1:3])))
        if end is None:
            self.add(sleeper(ns(self.length), tid, call, *objects, **more))
            return
        self.add(woken(ns(end), tid, ending or ("thread" if by else "timeout"),
                       *objects, cpu=self.cpus[by or tid], **more),
                 switch(ns(end) + 1, 0, 0, tid, cpu))

    def nap(self, tid, start, end):
        self.wait(tid, start, end, "clock_nanosleep")

    def told(self):
        return [*self.packets, *(kernel(ns(self.length), 0, cpu, cpu_idle={})
                                 for cpu in self.cpus.values())]

    def save(self):
        save(*self.told())


WAITS = [("futex", futex(20, 8, True)), ("futex", futex(20, 16)), (None,),
         ("read", inode("pipe", 1)), ("wait4", child()), ("nanosleep",),
         ("epoll_wait", inet("server", 80, 1)), ("epoll_wait",),
         ("epoll_wait", inet("server", 80, 2)), ("mq_receive",),
         ("epoll_wait", inet("client", 81, 3)), ("rt_sigsuspend",),
         ("poll", inet("client", 80, 1)), ("flock", inode("file_lock", 2))]


def _random_wait(story, choose, tid, start, end):
    tids, cpu = sorted(set(story.cpus) - {RECORDER}), story.cpus[tid]
    by = choose.choice([None, *(each for each in tids if each != tid)])
    if choose.random() < 0.1:
        story.add(switch(ns(start), tid, PREEMPTED, 0, cpu),
                  switch(ns(end), 0, 0, tid, cpu))
        return
    story.wait(tid, start, end, *choose.choice(WAITS), by=by,
               ending=choose.choice(["thread", "sender", "signal"] if by else
                                    ["timeout", "packet", "device"]),
               function=choose.choice([None] * 12 + list(FUNCTIONS)),
               owner_tid=choose.choice([None, None, *tids]))


def random_story(seed):
    """Wakers and owners are anybody, so this also has circles and lies."""
    choose, story = random.Random(seed), Story(1000)

    def periods(most):
        times = sorted(choose.sample(range(5, 995),
                                     2 * choose.randint(1, most)))
        return zip(times[::2], times[1::2])

    story.command(10, "job")
    story.exit(1000, 10)
    story.process(20, "pool", threads=range(21, 24))
    for pid in 11, 12:
        story.fork(pid - 10, 10, pid, f"child{pid}")
    for tid in 10, 11, 12, *range(20, 24):
        for start, end in periods(40):
            _random_wait(story, choose, tid, start, end)
        story.add(track(tid, "fsync"), *(
            span(ns(start), ns(min(end, start + 30)), tid, "fsync", "fsync",
                 path="/wal", tid=tid) for start, end in periods(3)))
        if tid != 10 and choose.random() < 0.3:
            story.exit(996, tid)
    for start, end in periods(20):
        story.add(marker(ns(start), 21, "B|20|job"),
                  marker(ns(end), 21, "E|20"))
    return story
