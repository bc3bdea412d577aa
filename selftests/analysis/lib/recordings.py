# SPDX-License-Identifier: GPL-2.0-only
"""A schedule as a recorder would write it: in bundles, with its losses."""

from traces import LINUX, START, Step, bundles


def statistics(phase, cpus):
    return dict(trusted_packet_sequence_id=3, ftrace_stats=dict(
        phase=phase, cpu_stats=[dict(cpu=cpu) for cpu in range(cpus)]))


def cover(cpu, **statement):
    """Times count from START."""
    return dict(ftrace_events=dict(cpu=cpu, ringside_coverage={
        key: START + value if key in ("since", "until") else value
        for key, value in statement.items()}))


def covered(end, *packets, cpus=2):
    """A whole trace of ours, from 0 to end, with these packets in it."""
    return [LINUX, statistics("START_OF_TRACE", cpus),
            *(cover(cpu, since=0) for cpu in range(cpus)), *packets,
            statistics("END_OF_TRACE", cpus),
            *(cover(cpu, until=end, is_last=True) for cpu in range(cpus))]


def lost(since, packet, count=1):
    """The packet's bundle follows a loss."""
    packet["ftrace_events"].update(
        lost_events=count, previous_bundle_end_timestamp=START + since)
    return packet


def _running_after(step):
    return step.running if step.state is None else step.tid


def stream(steps, form, choose, holes=0):
    """
    The bundles of one CPU's steps. The form is "ours", "compact" or "full".
    A hole is a loss in the kernel, or for "full" a packet that was dropped.
    """
    cpu = steps[0].cpu
    parts = [steps[at:at + 12] for at in range(0, len(steps), 12)]
    missing = set(choose.sample(range(1, len(parts)), holes))
    packets, end, after_hole = [], 0, False
    for index, part in enumerate(parts):
        if index in missing:
            after_hole = True
            end = part[-1].time if form == "full" else end
            continue

        # Ours makes up a switch to idle for the loss, and one back after it.
        part = list(part)
        if form == "ours" and after_hole and part[0].running:
            part.insert(0, Step(part[0].time - 1, cpu, 0, part[0].running, 0))
        if (form == "ours" and index + 1 in missing and
                _running_after(part[-1])):
            part.append(Step(part[-1].time, cpu, None, 0, 0))

        _, packet = bundles(part, form != "full")
        packet["ftrace_events"]["previous_bundle_end_timestamp"] = end
        if after_hole and form == "full":
            packet["previous_packet_dropped"] = 1
        elif after_hole:
            packet["ftrace_events"]["lost_events"] = 12
        packets.append(packet)
        end, after_hole = part[-1].time, False

    if after_hole:
        packets.append(dict(ftrace_events=dict(
            cpu=cpu, lost_events=12,
            previous_bundle_end_timestamp=max(
                part[-1].time for index, part in enumerate(parts)
                if index not in missing))))
    return packets


def recorded(steps, form, choose, holes=0):
    """The CPUs' bundles are mixed at random, and some run far ahead."""
    cpus = max(step.cpu for step in steps) + 1
    streams = [stream([step for step in steps if step.cpu == cpu], form,
                      choose, holes) for cpu in range(cpus)]
    pace = [choose.choice([1, 1, 30]) for _ in streams]
    packets = []
    while any(streams):
        own, = choose.choices(streams, [speed * bool(each) for speed, each
                                        in zip(pace, streams)])
        packets.append(own.pop(0))

    if form == "ours":
        return covered(steps[-1].time - START, *packets, cpus=cpus)
    return [LINUX, statistics("START_OF_TRACE", cpus), *packets,
            statistics("END_OF_TRACE", cpus)]
