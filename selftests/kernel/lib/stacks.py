# SPDX-License-Identifier: GPL-2.0-only
"""Reads a trace's profiles. An id that its sequence lacks is an error."""

import collections

Frame = collections.namedtuple("Frame", "name path build_id offset")
Sample = collections.namedtuple("Sample", "time fields stack")
Wait = collections.namedtuple("Wait", "start name weight site notes stack")
# Since the dump before, for one stack.
Change = collections.namedtuple("Change",
                                "time pid heap allocated freed count stack")

# For the importer: each callsite's names, outermost first and between spaces.
PATHS = """(with recursive paths(id, path) as (
    select null, ' ' union all
    select c.id, path || ifnull(f.name, '?') || ' ' from paths
    join stack_profile_callsite c on c.parent_id is paths.id
    join stack_profile_frame f on f.id = c.frame_id) select * from paths)"""


class Stack(tuple):
    """Frames, outermost first."""

    def names(self):
        return [frame.name for frame in self]

    def has(self, *names):
        """In that order, but not always next to each other."""
        rest = iter(self.names())
        return all(name in rest for name in names)


class _Sequence:
    def __init__(self):
        self.tables = collections.defaultdict(dict)
        self.stacks = {0: Stack()}
        self.totals = collections.defaultdict(lambda: (0, 0, 0))
        self.index = 0

    def define(self, interned):
        for table, entries in interned.ListFields():
            for entry in entries:
                assert entry.iid not in self.tables[table.name]
                self.tables[table.name][entry.iid] = entry

    def text(self, table, iid):
        return self.tables[table][iid].str if iid else ""

    def frame(self, iid):
        frame = self.tables["frames"][iid]
        mapping = self.tables["mappings"][frame.mapping_id]
        return Frame(self.text("function_names", frame.function_name_id),
                     "".join("/" + self.text("mapping_paths", part)
                             for part in mapping.path_string_ids),
                     (self.text("build_ids", mapping.build_id) or b"").hex(),
                     frame.rel_pc)

    def stack(self, iid):
        if iid not in self.stacks:
            self.stacks[iid] = Stack(
                map(self.frame, self.tables["callstacks"][iid].frame_ids))
        return self.stacks[iid]


class Profiles:
    def __init__(self, trace):
        self.samples, self.waits, self.changes = [], [], []
        self.lost = 0
        sequences = {}
        for packet in trace.packets:
            key = packet.trusted_packet_sequence_id
            if packet.sequence_flags & packet.SEQ_INCREMENTAL_STATE_CLEARED:
                sequences[key] = _Sequence()
            self.lost += packet.perf_sample.kernel_records_lost
            if packet.sequence_flags and key in sequences:
                self._read(packet, sequences[key])

    def _read(self, packet, sequence):
        sequence.define(packet.interned_data)
        if packet.HasField("perf_sample"):
            self.samples.append(
                Sample(packet.timestamp, packet.perf_sample,
                       sequence.stack(packet.perf_sample.callstack_iid)))
        elif packet.track_event.callstack_iid:
            self._read_wait(packet.timestamp, packet.track_event, sequence)
        elif packet.HasField("profile_packet"):
            self._read_dump(packet.timestamp, packet.profile_packet, sequence)

    def _read_wait(self, time, event, sequence):
        site = sequence.tables["source_locations"].get(
            event.source_location_iid)
        self.waits.append(Wait(
            time, sequence.text("event_names", event.name_iid),
            event.callstack_weight, site and site.function_name,
            {sequence.text("debug_annotation_names", note.name_iid):
             note.string_value or
             sequence.text("debug_annotation_string_values",
                           note.string_value_iid) or note.int_value
             for note in event.debug_annotations},
            sequence.stack(event.callstack_iid)))

    def _read_dump(self, time, packet, sequence):
        assert packet.index == sequence.index
        sequence.index += 1
        for dump in packet.process_dumps:
            for each in dump.samples:
                key = dump.pid, dump.heap_name, each.callstack_id
                totals = each.self_allocated, each.self_freed, each.alloc_count
                self.changes.append(Change(
                    time, dump.pid, dump.heap_name,
                    *(new - old
                      for new, old in zip(totals, sequence.totals[key])),
                    sequence.stack(each.callstack_id)))
                sequence.totals[key] = totals

    def sampled(self, *names):
        return [each for each in self.samples if each.stack.has(*names)]

    def waited(self, *names):
        return [each for each in self.waits if each.stack.has(*names)]

    def changed(self, *names):
        return [each for each in self.changes if each.stack.has(*names)]

    def leaked(self, *names):
        return sum(each.allocated - each.freed
                   for each in self.changed(*names))

    def frames(self):
        return {frame for each in self.samples + self.waits + self.changes
                for frame in each.stack}
