# SPDX-License-Identifier: GPL-2.0-only
"""Makes traces, with protobuf's own library. Packets are given as dicts."""

import collections
import random

from trace_pb2 import Trace

MS = 1000000
START = 10**9
SLEEPING, BLOCKED, PREEMPTED = 1, 2, 0x100
LINUX = dict(system_info=dict(utsname=dict(
    sysname="Linux", release="6.12.0", machine="x86_64")))
CLEARED = dict(trusted_packet_sequence_id=2, sequence_flags=1)


def encode(*packets):
    return Trace(packet=packets).SerializeToString()


def save(*parts, path="ringside.pftrace"):
    """Each part is a packet, or bytes."""
    with open(path, "wb") as file:
        for part in parts:
            file.write(part if isinstance(part, bytes) else encode(part))


def varint(number):
    return (bytes([number]) if number < 128
            else bytes([number & 127 | 128]) + varint(number >> 7))


def field(tag, value):
    """For what our schema lacks."""
    if isinstance(value, int):
        return varint(tag << 3) + varint(value)
    return varint(tag << 3 | 2) + varint(len(value)) + value


def process(pid, name, ppid=1, threads=()):
    return dict(timestamp=START, process_tree=dict(
        processes=[dict(pid=pid, ppid=ppid, cmdline=[name])],
        threads=[dict(tid=tid, tgid=pid, name=name)
                 for tid in (pid, *threads)]))


def kernel(time, tid, cpu=0, **event):
    return dict(ftrace_events=dict(
        cpu=cpu, event=[dict(timestamp=START + time, pid=tid, **event)]))


def generic(ms, tid, event, cpu=0, **fields):
    return kernel(ms * MS, tid, cpu, generic=dict(event_name=event, field=[
        {"name": key, "str_value" if isinstance(value, str) else "int_value":
         value} for key, value in fields.items()]))


def switch(time, out, state, into, cpu=0):
    return kernel(time, out, cpu, sched_switch=dict(
        prev_pid=out, prev_state=state, next_pid=into))


def wake(time, by, tid, cpu=0):
    return kernel(time, by, cpu, sched_waking=dict(pid=tid))


def block(time, out, function, into=0, cpu=0, io=1):
    """Needs symbols(), with the function's place in it from 1."""
    return encode(switch(time, out, BLOCKED, into, cpu), kernel(
        time, out, cpu,
        sched_blocked_reason=dict(pid=out, caller=function, io_wait=io)))


class _Waits:
    """Builds a WaitTable from waits whose texts and objects are in place."""

    TEXTS = ("call", "waker_call", "interrupt", "name", "local_address",
             "remote_address", "network")
    ENUMS = ("place", "ending", "type", "role")

    def __init__(self):
        self.table = dict(texts=[], objects=[], waits=[])

    def add(self, kind, entry):
        if kind != "texts":
            entry = {key: self.stored(key, value)
                     for key, value in entry.items() if value is not None}
        if entry not in self.table[kind]:
            self.table[kind].append(entry)
        return self.table[kind].index(entry) + 1

    def stored(self, key, value):
        if key == "objects":
            return [self.add("objects", each) for each in value]
        if key in self.ENUMS:
            return f"{key}_{value}".upper()
        return self.add("texts", value) if key in self.TEXTS else value


def _described(cpu, kind, wait, **columns):
    waits = _Waits()
    waits.table[f"{kind}_wait"] = [waits.add("waits", wait)]
    return dict(ftrace_events=dict(cpu=cpu, waits=waits.table, compact_sched={
        "intern_table": [""],
        **{f"{kind}_{key}": [value] for key, value in columns.items()}}))


def sleep(time, call=None, into=0, cpu=0, state=SLEEPING, **wait):
    """The CPU's task sleeps. wait has more fields of Wait: place="fault"."""
    return _described(cpu, "switch", dict(call=call, **wait),
                      timestamp=START + time, prev_state=state, next_pid=into,
                      next_prio=120, next_comm_index=0)


def woken(time, tid, ending="thread", *objects, cpu=0, irq=None, **wait):
    """The CPU's task wakes tid, or an interrupt does. That CPU must have had
    a switch. Give call= too if the sleep began before the trace."""
    if irq is None:
        irq = ending not in ("thread", "signal")
    return _described(cpu, "waking",
                      dict(ending=ending, objects=objects, **wait),
                      timestamp=START + time, pid=tid, target_cpu=cpu,
                      prio=120, comm_index=0, common_flags=0x10 * irq)


def sleeper(time, tid, call=None, *objects, **wait):
    waits = _Waits()
    waits.table["sleepers"] = [dict(
        timestamp=START + time, tid=tid,
        wait=waits.add("waits", dict(call=call, objects=objects, **wait)))]
    return dict(timestamp=START + time, process_tree=dict(waits=waits.table))


def subject(command=None, recorder=2000000, **wanted):
    """wanted is the filter: pids, cgroup and comm."""
    return dict(timestamp=START, process_tree=dict(subject=dict(
        command_pid=command, recorder_pid=recorder, **wanted)))


def futex(pid, address, is_mutex=False):
    return dict(type="futex", pid=pid, address=address, is_mutex=is_mutex)


def inode(kind, number, name=None, **more):
    """kind is "pipe", "file", "file_lock", "terminal", "unix" and so on."""
    return dict(type=kind, inode=number, name=name, **more)


def child(pid=0):
    return dict(type="child", pid=pid)


def inet(role, port, client_port=0, kind="tcp", address="127.0.0.1", **more):
    """One end of a connection to port, or without client_port a server."""
    ends = ("remote", "local") if role == "client" else ("local", "remote")
    return dict(type=kind, role=role, **more, **{
        f"{ends[0]}_address": address, f"{ends[0]}_port": port,
        f"{ends[1]}_address": address if client_port else None,
        f"{ends[1]}_port": client_port})


def interned(names):
    return [dict(iid=iid, str=name) for iid, name in enumerate(names, 1)]


def symbols(*names):
    return dict(interned_data=dict(kernel_symbols=interned(names)))


def marker(time, tid, text):
    return kernel(time, tid, print=dict(buf=text + "\n"))


def track(uuid, name=None, **more):
    return dict(track_descriptor=dict(uuid=uuid, name=name, **more))


def event(time, uuid, kind, name=None, category=None, **notes):
    return dict(timestamp=START + time, trusted_packet_sequence_id=2,
                track_event=dict(
                    type=kind, track_uuid=uuid, name=name,
                    categories=[category] if category else [],
                    debug_annotations=[
                        {"name": key, "string_value" if isinstance(value, str)
                         else "int_value": value}
                        for key, value in notes.items()]))


def span(start, end, uuid, name, category=None, **notes):
    return encode(event(start, uuid, "TYPE_SLICE_BEGIN", name, category,
                        **notes), event(end, uuid, "TYPE_SLICE_END"))


def stacks(*paths):
    """Tables in which stack N is the Nth of these, such as "main;work"."""
    names = sorted({name for path in paths for name in path.split(";")})
    return dict(
        function_names=interned(names), mapping_paths=interned(["app"]),
        mappings=[dict(iid=1, path_string_ids=[1])],
        frames=[dict(iid=iid, function_name_id=iid, mapping_id=1)
                for iid in range(1, len(names) + 1)],
        callstacks=[dict(iid=iid, frame_ids=[names.index(name) + 1
                                             for name in path.split(";")])
                    for iid, path in enumerate(paths, 1)])


def sample(time, tid, stack, cpu=0):
    return dict(timestamp=START + time, trusted_packet_sequence_id=2,
                perf_sample=dict(cpu=cpu, pid=tid, tid=tid,
                                 callstack_iid=stack))


Step = collections.namedtuple("Step", "time cpu running tid state")


def random_schedule(seed, length, cpus=3, tids=range(100, 108)):
    """Steps whose state is None are wakings. Some gaps pass 2^32 ns."""
    choose = random.Random(seed)
    running, ready, asleep = [0] * cpus, [], list(tids)
    # The first compact switch of a CPU does not count.
    time = START
    steps = [Step(START, cpu, 0, 0, 0) for cpu in range(cpus)] * 2
    while len(steps) < length:
        time += choose.randint(1, choose.choices(
            [100, MS, 1 << 34], [200, 200, 1])[0])
        cpu = choose.randrange(cpus)
        if asleep and choose.random() < 0.4:
            ready.append(asleep.pop(choose.randrange(len(asleep))))
            steps.append(Step(time, cpu, running[cpu], ready[-1], None))
        elif ready or running[cpu]:
            out, running[cpu] = running[cpu], ready.pop(0) if ready else 0
            state = out and choose.choice([0, SLEEPING, BLOCKED, PREEMPTED])
            steps.append(Step(time, cpu, out, running[cpu], state))
            if out:
                (asleep if state in (SLEEPING, BLOCKED) else ready).append(out)
    return steps


def _full(steps):
    return dict(event=[
        dict(timestamp=step.time, pid=step.running, **(
            dict(sched_waking=dict(pid=step.tid, comm="task"))
            if step.state is None else dict(sched_switch=dict(
                prev_pid=step.running, prev_comm="task", next_comm="task",
                prev_state=step.state, next_pid=step.tid))))
        for step in steps])


def _compact(steps):
    def deltas(some):
        times = [step.time for step in some]
        return [new - old for new, old in zip(times, [0] + times)]

    wakings = [step for step in steps if step.state is None]
    switches = [step for step in steps if step.state is not None]
    return dict(compact_sched=dict(
        intern_table=["task"], switch_timestamp=deltas(switches),
        switch_prev_state=[step.state for step in switches],
        switch_next_pid=[step.tid for step in switches],
        waking_timestamp=deltas(wakings),
        waking_pid=[step.tid for step in wakings],
        **{f"switch_next_{name}": [0] * len(switches)
           for name in ("prio", "comm_index")},
        **{f"waking_{name}": [0] * len(wakings)
           for name in ("prio", "comm_index", "target_cpu")}))


def bundles(steps, compact=True, size=100):
    """All of one CPU's come before the next's, so they are far from sorted."""
    packets = [LINUX]
    for cpu in sorted({step.cpu for step in steps}):
        own = [step for step in steps if step.cpu == cpu]
        packets += [dict(ftrace_events=dict(
            cpu=cpu, **(_compact if compact else _full)(own[at:at + size])))
            for at in range(0, len(own), size)]
    return packets
