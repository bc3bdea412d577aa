# SPDX-License-Identifier: GPL-2.0-only
"""Reads a trace with Google's protobuf library, by the importer's rules."""

import bisect
import collections
import functools
import gzip
import itertools
import operator
import os
import shutil
import subprocess
import sys
import zlib

import trace_pb2
from harness import TESTS, write

# pid is the running thread. For a compact switch or waking it is inferred.
Event = collections.namedtuple("Event", "time cpu pid name fields")
# An instant's end is its start; that of a slice that never ended is None.
Slice = collections.namedtuple("Slice", "start end track name notes")
Loss = collections.namedtuple("Loss", "cpu after count sequence")

THREAD_SLICES = """with thread_slices as (
    select slice.*, tid from slice join thread_track t on t.id = track_id
    join thread using (utid))
"""
CLEAN = ("not exists (select 1 from stats where value > 0 "
         "and severity in ('error', 'data_loss'))")
UNCROPPED = ("not exists (select 1 from metadata, trace_bounds where name = "
             "'ftrace_latest_data_start_ns' and int_value > start_ts)")
_SCALARS = int, str, bytes, float


def _fields(message):
    return {field.name: value if isinstance(value, _SCALARS) else list(value)
            for field, value in message.ListFields()}


def _packets(data):
    for packet in trace_pb2.Trace.FromString(data).packet:
        if packet.compressed_packets:
            yield from _packets(zlib.decompress(packet.compressed_packets))
        else:
            yield packet


def ask_importer(path, name, clean=True, **claims):
    """
    Each claim is SQL that must be true in Perfetto's importer. The claims are
    a test of their own, which is skipped without it. So a test that calls this
    must check the trace itself too.
    """
    if clean:
        claims["no_error_or_loss"] = CLEAN
        claims["nothing_cropped"] = UNCROPPED
    folder = os.environ.get("RINGSIDE_KEEP", "questions")
    os.makedirs(folder, exist_ok=True)
    program = os.path.basename(sys.argv[0]).removesuffix(".py")
    stem = f"{folder}/{program}.{name}"
    assert not os.path.exists(f"{stem}.sql"), f"{name} is used twice"
    shutil.copyfile(path, f"{stem}.pftrace")
    write(f"{stem}.sql", THREAD_SLICES + " union all\n".join(
        f"select '{claim}' as claim, ({sql}) as holds"
        for claim, sql in claims.items()) + ";\n")
    if "RINGSIDE_KEEP" not in os.environ:
        subprocess.run([f"{TESTS}/../importer.sh", folder], check=True)
        shutil.rmtree(folder)


def _switches(cpu, compact, running):
    """Each switch's pid is that of the task which the one before let in."""
    names = list(compact.intern_table)
    return [Event(time, cpu, pid, "sched_switch",
                  dict(prev_state=state, next_pid=next_pid, next_prio=prio,
                       next_comm=names[comm]))
            for time, pid, state, next_pid, prio, comm in zip(
                itertools.accumulate(compact.switch_timestamp),
                [running, *compact.switch_next_pid][:-1],
                compact.switch_prev_state, compact.switch_next_pid,
                compact.switch_next_prio, compact.switch_next_comm_index,
                strict=True)]


def _wakings(cpu, compact, running):
    """The waker is the task that the last switch let in."""
    names = list(compact.intern_table)
    switches = list(itertools.accumulate(compact.switch_timestamp))
    tasks = [running, *compact.switch_next_pid]
    return [Event(time, cpu, tasks[bisect.bisect(switches, time)],
                  "sched_waking", dict(pid=pid, target_cpu=target, prio=prio,
                                       comm=names[comm], flags=flags))
            for time, pid, target, prio, comm, flags in zip(
                itertools.accumulate(compact.waking_timestamp),
                compact.waking_pid, compact.waking_target_cpu,
                compact.waking_prio, compact.waking_comm_index,
                compact.waking_common_flags, strict=True)]


def _event(cpu, name, event):
    if event.HasField("generic"):
        fields = {field.name: getattr(field, field.WhichOneof("value"))
                  for field in event.generic.field}
    else:
        fields = _fields(getattr(event, name))
    return Event(event.timestamp, cpu, event.pid, name, fields)


_COMPACT = dict(sched_switch=_switches, sched_waking=_wakings)
_BY_TIME = operator.attrgetter("time")


class Trace:
    """Python is slow under emulation, so events are decoded only on demand."""

    def __init__(self, path):
        self.path = path
        with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
            self.packets = list(_packets(file.read()))
        self._decoded = {}

    @functools.cached_property
    def losses(self):
        return [Loss(bundle.cpu, bundle.previous_bundle_end_timestamp,
                     bundle.lost_events, packet.trusted_packet_sequence_id)
                for packet in self.packets
                if (bundle := packet.ftrace_events).lost_events]

    @functools.cached_property
    def symbols(self):
        return {symbol.iid: symbol.str
                for table in self.payloads("interned_data")
                for symbol in table.kernel_symbols}

    @functools.cached_property
    def _encoded(self):
        """By name, the CPU and message of each event that is not compact."""
        found = collections.defaultdict(list)
        for bundle in self.payloads("ftrace_events"):
            cpu = bundle.cpu
            for event in bundle.event:
                name = event.WhichOneof("event")
                if name == "generic":
                    name = event.generic.event_name
                elif event.sched_blocked_reason.is_label:
                    continue
                found[name].append((cpu, event))
        return found

    @functools.cached_property
    def generic(self):
        """The names of events in that form."""
        return {name for name, events in self._encoded.items()
                if any(event.HasField("generic") for _, event in events)}

    @functools.cached_property
    def events(self):
        return sorted((event for name in _COMPACT | self._encoded
                       for event in self.select(name)), key=_BY_TIME)

    def _decode(self, name):
        for cpu, event in self._encoded.get(name, ()):
            yield _event(cpu, name, event)
        if name not in _COMPACT:
            return
        running = {}
        for bundle in self.payloads("ftrace_events"):
            cpu, compact = bundle.cpu, bundle.compact_sched
            yield from _COMPACT[name](cpu, compact, running.get(cpu))
            if compact.switch_next_pid:
                running[cpu] = compact.switch_next_pid[-1]

    def select(self, name, /, **fields):
        if name not in self._decoded:
            self._decoded[name] = sorted(self._decode(name), key=_BY_TIME)
        wanted = fields.items()
        return [event for event in self._decoded[name]
                if wanted <= event.fields.items()]

    def payloads(self, field):
        return [getattr(packet, field) for packet in self.packets
                if packet.HasField(field)]

    def _track_events(self):
        """Each with its time, its track's name, its name and its notes."""
        tracks, tables = {}, collections.defaultdict(dict)
        for packet in self.packets:
            if packet.HasField("track_descriptor"):
                tracks[packet.track_descriptor.uuid] = (
                    packet.track_descriptor.name)
            for table, strings in packet.interned_data.ListFields():
                if table.message_type.name == "InternedString":
                    tables[table.name].update((s.iid, s.str) for s in strings)
            if not packet.HasField("track_event"):
                continue
            event = packet.track_event
            texts = tables["debug_annotation_string_values"]
            yield (event, packet.timestamp, tracks[event.track_uuid],
                   tables["event_names"].get(event.name_iid),
                   {tables["debug_annotation_names"][note.name_iid]:
                    note.string_value if note.HasField("string_value") else
                    texts.get(note.string_value_iid, note.int_value)
                    for note in event.debug_annotations})

    def slices(self, prefix=""):
        done, opened = [], {}
        for event, time, track, name, notes in self._track_events():
            if event.type == event.TYPE_SLICE_BEGIN:
                assert event.track_uuid not in opened
                opened[event.track_uuid] = Slice(time, None, track, name,
                                                 notes)
            elif event.type == event.TYPE_SLICE_END:
                begun = opened.pop(event.track_uuid)
                done.append(begun._replace(end=time,
                                           notes=begun.notes | notes))
            elif event.type == event.TYPE_INSTANT:
                done.append(Slice(time, time, track, name, notes))
        return sorted((each for each in [*done, *opened.values()]
                       if each.name.startswith(prefix)),
                      key=lambda each: each.start)

    def counter(self, name):
        return [event.counter_value for event, _, track, _, _
                in self._track_events() if track == name]

    def inode(self, device, number, time):
        """The map's entry that holds at that time, or None."""
        entries = [(packet.timestamp, index, entry)
                   for index, packet in enumerate(self.packets)
                   if packet.inode_file_map.block_device_id == device
                   and packet.timestamp <= time
                   for entry in packet.inode_file_map.entries
                   if entry.inode_number == number]
        return max(entries)[2] if entries else None

    def processes(self):
        """The last that is said of each pid."""
        return {process.pid: process for tree in self.payloads("process_tree")
                for process in tree.processes}

    def threads(self):
        return {thread.tid: thread for tree in self.payloads("process_tree")
                for thread in tree.threads}

    def process(self, *cmdline):
        found, = [process for process in self.processes().values()
                  if tuple(process.cmdline) == cmdline]
        return found

    def assert_stands_alone(self):
        """Nothing in it leans on an earlier file."""
        threads = self.threads()
        assert self.select("sched_switch")
        for event in self.select("sched_switch"):
            tid, name = event.fields["next_pid"], event.fields["next_comm"]
            assert name != "<unknown>" and (not tid or tid in threads), event
        assert all(event.fields["caller"] in self.symbols
                   for event in self.select("sched_blocked_reason"))
        assert self.payloads("clock_snapshot") and self.payloads("system_info")
        assert "/" in {event.fields["path"]
                       for event in self.select("task_cgroup")}
        self.slices()

    def ask_importer(self, name, **claims):
        ask_importer(self.path, name, **claims)
