# SPDX-License-Identifier: GPL-2.0-only
"""The kernel's own tracer, as the independent answer: its raw records."""

import os
import re
import struct

from harness import (COUNTING, PAGE_SIZE, boottime, defer, equal, read, sh,
                     write)
from pftrace import Event
from recorder import Recorder

FIELD = re.compile(r"field:(.*?)\s*(\w+)(?:\[(.*)\])?;\s*offset:(\d+);"
                   r"\s*size:(\d+);\s*signed:(\d);")
IN_HARDIRQ, IN_SOFTIRQ = 0x08, 0x10
PADDING, TIME_EXTEND, TIME_STAMP = 29, 30, 31


def _text(data):
    return data.split(b"\0")[0].decode(errors="replace")


def _reader(type_name, length, offset, size, signed):
    offset, size, signed = int(offset), int(size), signed == "1"

    def located(record):
        start, count = struct.unpack_from("HH", record, offset)
        if "__rel_loc" in type_name:
            start += offset + 4
        data = record[start:start + count]
        return _text(data) if "char" in type_name else data

    if "_loc" in type_name:
        return located
    if length and "char" in type_name:
        return lambda record: _text(record[offset:offset + size])
    if length and "long" in type_name:
        return lambda record: list(
            struct.unpack_from(f"{size // 8}Q", record, offset))
    if length:
        return lambda record: record[offset:offset + size]
    return lambda record: int.from_bytes(record[offset:offset + size],
                                         "little", signed=signed)


def _records(page):
    time, length = struct.unpack_from("QQ", page)
    assert not length >> 31, "ftrace lost events"
    pos, end = 16, 16 + (length & 0xfffff)
    while pos < end:
        header, word = struct.unpack_from("II", page, pos)
        kind, delta = header & 31, header >> 5
        if kind == TIME_STAMP:
            time, pos = word << 27 | delta, pos + 8
        elif kind == TIME_EXTEND:
            time, pos = time + (word << 27 | delta), pos + 8
        else:
            start = pos + (4 if kind else 8)
            pos += 4 + (kind * 4 if 0 < kind < PADDING else word)
            time += delta
            if kind != PADDING:
                yield time, page[start:pos]


class Ftrace:
    """Records the named events from its making until finish()."""

    def __init__(self, events, buffer_kb=8192):
        self.folder = "/sys/kernel/tracing/instances/ringside-test"
        os.mkdir(self.folder)
        defer(os.rmdir, self.folder)
        write(f"{self.folder}/trace_clock", "boot")
        write(f"{self.folder}/buffer_size_kb", buffer_kb)

        self.formats = {}
        for event in events:
            text = read(f"{self.folder}/events/{event}/format")
            self.formats[int(re.search(r"ID: (\d+)", text)[1])] = (
                os.path.basename(event),
                {name: _reader(type_name, *rest)
                 for type_name, name, *rest in FIELD.findall(text)})
        write(f"{self.folder}/set_event",
              "\n".join(event.replace("/", ":") for event in events))

    def _read_cpu(self, cpu):
        path = f"{self.folder}/per_cpu/cpu{cpu}/trace_pipe_raw"
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as pipe:
            while page := pipe.read(PAGE_SIZE):
                for time, record in _records(page):
                    name, readers = self.formats[record[0] | record[1] << 8]
                    fields = {field: reader(record)
                              for field, reader in readers.items()}
                    yield Event(time, cpu, fields["common_pid"], name, fields)

    def text(self):
        """The events so far as ftrace prints them. Finishing empties it."""
        return read(f"{self.folder}/trace")

    def stop(self):
        write(f"{self.folder}/tracing_on", 0)

    def finish(self):
        self.stop()
        return sorted((event for cpu in os.sched_getaffinity(0)
                       for event in self._read_cpu(cpu)),
                      key=lambda event: event.time)


def _assert_same_times(ours, theirs):
    """Our probe was registered first, so it runs just before theirs."""
    gaps = sorted(b.time - a.time for a, b in zip(ours, theirs))
    where = f"{ours[0].name} on CPU {ours[0].cpu}"
    assert gaps[0] >= 0, f"{where} is late: {gaps[:10]}"

    if COUNTING:
        usual, limit = gaps[len(gaps) // 2], 1000
    else:
        # The host can stop an emulated CPU for long between the two probes.
        usual = gaps[(len(gaps) - 1) // 2]
        limit = 100e6 if len(gaps) == 1 else 20e6 / min(len(gaps), 100)
    assert usual < limit, f"{where} is {usual} ns early: {gaps[-10:]}"


def assert_same(ours, theirs, facts, racy=None):
    """
    Ftrace ran within our recording. So on each CPU, the facts of its events
    must be an unbroken run of the facts of ours, at about the same times.
    Another CPU can change the racy field between the two tracers' probes.
    """
    assert theirs, "ftrace saw none"
    for cpu in {event.cpu for event in theirs}:
        mine = [event for event in ours if event.cpu == cpu]
        wanted = [event for event in theirs if event.cpu == cpu]
        assert mine, f"we saw none on CPU {cpu}"
        have = [facts(event) for event in mine]
        want = [facts(event) for event in wanted]

        # Our probe ran first, by however long the host stopped this CPU. Only
        # events of interrupts can have come between the two.
        earlier = sum(event.time <= wanted[0].time for event in mine)
        assert earlier, f"CPU {cpu}: late or missing:\n{wanted[0]}"
        starts = range(earlier)[::-1][:8]
        start = next((i for i in starts if have[i:i + len(want)] == want),
                     starts[0])
        assert len(have) - start >= len(want), f"too few on CPU {cpu}"
        for i, fact in enumerate(want):
            assert have[start + i] == fact, (
                f"CPU {cpu}, event {i}:\n{mine[start + i]}\n{wanted[i]}")

        if racy:
            assert sum(a.fields[racy] != b.fields[racy] for a, b
                       in zip(mine[start:], wanted)) <= 2 + len(want) / 50
        _assert_same_times(mine[start:], wanted)


def events(system, names, prefix=""):
    return [f"{system}/{prefix}{name}" for name in names.split()]


class SideBySide:
    """Ringside and ftrace, recording a few events each until finish()."""

    def __init__(self, ours, theirs=None):
        self.recorder = Recorder("-e " + ",".join(ours))
        self.ftrace = Ftrace(theirs or ours, buffer_kb=256)
        self.start = boottime()

    def finish(self):
        self.end = boottime()
        self.ftrace.stop()
        # Ringside leaves out what its own process and its writer cause.
        pid = self.recorder.process.pid
        own = (os.listdir(f"/proc/{pid}/task") +
               sh(f"pgrep --parent {pid} ^ringside-").split())
        self.trace = self.recorder.finish()
        self.theirs = [event for event in self.ftrace.finish()
                       if str(event.pid) not in own
                       or event.fields["common_flags"]
                       & (IN_HARDIRQ | IN_SOFTIRQ)]
        equal(self.trace.summary["lost"], 0)
        return self.trace

    def compare(self, name, fields, source=None, typed=True, **derived):
        """
        Our events must have the named fields, and in these and any others say
        what ftrace's do. A keyword gives a field's name in the kernel, or a
        function that works it out from ftrace's event.
        """
        ours = self.trace.select(name)
        assert ours, f"we saw no {name}"
        assert typed != (name in self.trace.generic), f"{name}: wrong form"
        fields = {*fields.split(), *derived}.union(*(e.fields for e in ours))

        def value(event, rule):
            return rule(event) if callable(rule) else event.fields.get(rule)

        def translate(event):
            return event._replace(fields={
                field: value(event, derived.get(field, field))
                for field in fields})

        theirs = [translate(event) for event in self.theirs
                  if event.name == (source or name)]
        assert_same(ours, theirs, lambda event: (event.pid, event.fields))
        assert len(theirs) >= sum(self.start < event.time < self.end
                                  for event in ours), f"we saw extra {name}"
