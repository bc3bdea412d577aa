# SPDX-License-Identifier: GPL-2.0-only
"""Tells who waited for whom, and makes a trace of it. Times are in ms.

Each thread has a CPU of its own, and runs whenever it is not waiting."""

from traces import (BLOCKED, LINUX, MS, SLEEPING, kernel, process, save, sleep,
                    sleeper, subject, switch, symbols, woken)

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

    def save(self):
        save(*self.packets, *(kernel(ns(self.length), 0, cpu, cpu_idle={})
                              for cpu in self.cpus.values()))
