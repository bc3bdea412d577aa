# SPDX-License-Identifier: GPL-2.0-only
"""usage: seeds.py FOLDER PROGRAM TRACE...

Writes each target's first inputs, to the folder of its name."""

import collections
import gzip
import pathlib
import struct
import sys
import zlib

import zstandard
from consumer_port_pb2 import QueryServiceStateResponse
from data_source_config_pb2 import DataSourceConfig
from ipc_pb2 import IPCFrame
from producer_port_pb2 import (GetAsyncCommandResponse,
                               InitializeConnectionResponse)
from scenes import ages, slow_fsync, spikes
from story import random_story
from trace_pb2 import Trace, TracePacket
from traces import (CLEARED, LINUX, MS, SLEEPING, bundles, child, encode,
                    field, futex, inet, inode, kernel, process,
                    random_schedule, sleep, sleeper, stacks, subject, switch,
                    wake, woken)

FOLDER, PROGRAM, *TRACES = map(pathlib.Path, sys.argv[1:])


def filled(kind, depth=0):
    """Has every field of a message, but those of a oneof."""
    def value(each):
        if each.message_type:
            return filled(each.message_type, depth + 1)
        if each.enum_type:
            return each.enum_type.values[0].number
        return {each.TYPE_STRING: "a", each.TYPE_BYTES: b"a"}.get(each.type, 1)

    return {each.name: [value(each)] if each.label == each.LABEL_REPEATED
            else value(each) for each in kind.fields
            if not each.containing_oneof and depth < 4}


def joined(*parts):
    return b"".join(part if isinstance(part, bytes) else encode(part)
                    for part in parts)


def thinned(entries):
    """The first two of each shape, with the same done to their own lists."""
    seen = collections.Counter()
    for entry in list(entries):
        shape = tuple(each.number for each, _ in entry.ListFields())
        seen[shape] += 1
        if seen[shape] <= 2:
            thin(entry)
            yield entry


def thin(message):
    for each, value in message.ListFields():
        if each.label != each.LABEL_REPEATED:
            if each.message_type:
                thin(value)
            continue
        kept = list(thinned(value)) if each.message_type else value[:8]
        message.ClearField(each.name)
        getattr(message, each.name).extend(kept)


def recorded(path):
    packets = list(thinned(Trace.FromString(path.read_bytes()).packet))
    for at in range(0, len(packets), 8):
        yield encode(*packets[at:at + 12])


def each_payload():
    """Twice, since rates and totals need a reading before them."""
    whole = filled(TracePacket.DESCRIPTOR)
    for name, payload in whole.items():
        if isinstance(payload, dict):
            yield encode(
                dict(CLEARED, interned_data=whole["interned_data"]),
                *({name: payload, "timestamp": time,
                   "trusted_packet_sequence_id": 2} for time in (1, MS)))


def each_kernel_event():
    bundle = TracePacket.DESCRIPTOR.fields_by_name["ftrace_events"]
    events = bundle.message_type.fields_by_name["event"].message_type
    handled = ("block_rq_", "clk_", "clock_", "console", "cpu_", "generic",
               "ipi_", "irq_h", "mark_", "mm_vmscan_d", "sched_", "signal_",
               "softirq_", "sys_", "task_", "workqueue_", "ext4_sync_file",
               "ext4_da_write", "wakeup_")
    for prefix in handled:
        chosen = [each for each in events.oneofs[0].fields
                  if each.name.startswith(prefix)]
        yield encode(switch(0, 0, 0, 1), *(
            kernel(time * MS, 1, **{each.name: filled(each.message_type)})
            for time, each in enumerate(chosen)))
    for names in ("x_entry", "x_exit"), ("page_fault_user", "task_cgroup"):
        yield encode(*(kernel(MS, 1, generic=dict(event_name=name, field=[
            dict(name="vector", int_value=1)])) for name in names))


def job():
    yield process(10, "make")
    yield switch(0, 0, 0, 10)
    for pid in 11, 12, 13:
        start = pid * MS
        yield kernel(start, 10, task_newtask=dict(pid=pid))
        yield switch(start, 10, SLEEPING, pid)
        yield kernel(start + 1, pid, sched_process_exec=dict(pid=pid))
        yield wake(start + MS // 2, pid, 10)
        yield kernel(start + MS // 2, pid, sched_process_exit=dict(pid=pid))
        yield switch(start + MS // 2, pid, 0x10, 10)


def waits():
    yield process(10, "app", threads=[11])
    yield subject(10, pids=[10], cgroup="/a")
    yield sleeper(0, 11, "futex", futex(10, 8, True), owner_tid=10)
    yield switch(0, 0, 0, 10)
    for time, each in enumerate((inet("client", 80, 1000), child(11),
                                 inet("server", 53, 0, "udp"),
                                 inode("unix", 1, "/a", peer_inode=2))):
        yield sleep(time * MS + 1, "read", 11)
        yield woken(time * MS + 2, 10, "sender", each, waker_call="write")
        yield sleep(time * MS + 3, "poll", 10)


def trace():
    small = encode(LINUX, *bundles(random_schedule(1, 12)))
    yield gzip.compress(small, mtime=0)
    yield encode(dict(compressed_packets=zlib.compress(small)))
    yield encode(dict(zstd_compressed_packets=zstandard.compress(small)))
    yield encode(*bundles(random_schedule(2, 300, cpus=1)))
    yield encode(*bundles(random_schedule(3, 30), compact=False))
    yield encode(dict(CLEARED, interned_data=stacks("a;b")), *job())
    yield joined(*slow_fsync())
    yield joined(*spikes())
    yield joined(*ages())
    yield joined(*waits())
    yield joined(*random_story(1).told())
    yield from each_payload()
    yield from each_kernel_event()
    for path in TRACES:
        yield from recorded(path)


CONFIGS = {
    "ftrace": dict(ftrace_config=dict(
        ftrace_events=["sched_switch", "one/*", "@io"],
        atrace_categories=["sched"], syscall_events=["sys_read"])),
    "process_stats": {}, "sys_stats": {}, "system_info": {},
    "inode_file_map": {}, "perf": {}}


def config():
    """Each source with every option of its own section, and with a few."""
    sections = {name: value for name, value
                in filled(DataSourceConfig.DESCRIPTOR).items()
                if isinstance(value, dict)}
    for source, usual in CONFIGS.items():
        own = {name: value for name, value in sections.items()
               if name.startswith(source[:6])}
        for options in own, usual:
            yield DataSourceConfig(
                name=f"linux.{source}", target_buffer=1, tracing_session_id=1,
                **options).SerializeToString()


def bound(*methods):
    return IPCFrame(msg_bind_service_reply=dict(success=True, methods=[
        dict(id=number, name=name) for number, name in enumerate(methods, 1)
    ])).SerializeToString()


def reply(request, message=None, more=False):
    return IPCFrame(request_id=request, msg_invoke_method_reply=dict(
        success=True, has_more=more,
        reply_proto=message and message.SerializeToString()
    )).SerializeToString()


def command(**which):
    return reply(3, GetAsyncCommandResponse(**which), more=True)


def ipc():
    """The fields are those of ipc.c. Requests are numbered in order."""
    sync = 4 + len(CONFIGS)
    state = QueryServiceStateResponse(service_state=dict(
        producers=[dict(id=2, sdk_version="Ringside"), dict(id=1)],
        data_sources=[
            dict(producer_id=2, ds_descriptor=dict(id=1, name="linux.ftrace")),
            dict(producer_id=1, ds_descriptor=dict(name="linux.perf"))]))
    for number, source in enumerate(config()):
        yield b"".join(field(*step) for step in (
            (1, bound("InitializeConnection", "GetAsyncCommand", "Sync",
                      "RegisterDataSource", "CommitData",
                      "RegisterTraceWriter", "UnregisterTraceWriter",
                      "NotifyDataSourceStarted", "NotifyDataSourceStopped")),
            (1, reply(2, InitializeConnectionResponse(
                use_shmem_emulation=number % 3 == 0))),
            (3, command(setup_tracing=dict(shared_buffer_page_size_kb=4))),
            (1, command(setup_data_source=dict(new_instance_id=1,
                                               config=source))),
            (2, bound("QueryServiceState")), (2, reply(2, state)),
            (1, reply(sync)),
            (1, command(start_data_source=dict(new_instance_id=1))),
            (1, command(flush=dict(data_source_ids=[1], request_id=1))),
            (1, command(clear_incremental_state=dict(data_source_ids=[1]))),
            (1, command(stop_data_source=dict(instance_id=1))),
            (5, 1), (4, b"\2\0")))


def lines(*commands):
    return [text.replace(" ", "\n") for text in commands]


def options():
    return lines(
        "-o out -t 1m30s -e @io --exclude sched -b 4MiB -z --strict -- true",
        "-p 1,3 -C 0,0-1 --syscalls read,SYS_open,9 --cgroup a --json=j",
        "--flight 10s --trigger mark:a* --trigger blocked:1.5ms --after 1s "
        "--trigger event:a --trigger runnable:2us --cooldown 1h --keep 2",
        "--syscalls %file -e trace=net -a -g -F 99 --function usdt:a:b::c",
        "--split 10M --max-size 1g --poll-every 1s --name a --background",
        "--profile 1.5kHz --off-cpu 1ms --heap kernel,user --heap-every 1s "
        "--heap-interval 4k --stack-size 8K --only-command true")


def question():
    return lines(
        "f k --start 0 --end 2s --top 3 --folded heap --pid 1,2 -e a:b -C 1",
        "--comm a --tid 1 --track 1 --width 9 --as-drawn --port 1 --json")


def events():
    return ["@default,sched:sched_switch!sched/*wak*", "twin Twin", "one/",
            "block_requests,clock_set_rate,sched_wakng", "@IO,*/[a-c]?*"]


def query():
    (FOLDER / "query.pftrace").write_bytes(joined(*slow_fsync()))
    return ["status", "trace", "tracks?ipid=1", "names?ids=1,2",
            "detail?track=1&lane=0&time=5", "search?text=f%73ync&index=0",
            "report?start=0&end=90000000", "stacks?weight=off-cpu&start=1",
            "rows?track=2&start=1&end=99999999&width=10&drawn=1",
            "waits?track=3&times=1,60000000", "explain?itid=1&start=5",
            "path?itid=1&from=1&to=90000000&width=50", "syscalls", "diff",
            "flame?weight=cpu&focus=3,4&match=p&callee=0",
            "locate?kind=file,slice&name=/db/wal", "locate?itid=1&time=9",
            "sql?text=select+ts,dur,utid,cpu+from+sched"]


def markers():
    return ["B|5|frame 1 100\nE|5\nB|5|present 1\nE\nC|5|depth|3\ntext",
            "S|5|deliverInputEvent|1\nS|5|animation a|2\nF|5|animation a|2\n"
            "I|5|window 1 2 3 4 0.5 a\nF|5|deliverInputEvent|1",
            "B|5|dlopen: a\nB|5|heap 9 a\nE\nG|7|t|a|1\nN|7|t|b\nH|7|t|1"]


def jit():
    return ["1000 20 first\n0x1010 0x40 second one\n1030 8 thi"]


def elf():
    return [PROGRAM.read_bytes()]


def proc():
    """After the byte that chooses their reader, in the order of proc.c."""
    return [
        "\0MemFree: 5 kB\nnr_dirty 3\ncpu0 1 2 3 4 5 6 7 8\nintr 3 0 3\n"
        "softirq 1 1\nprocesses 9\nfull avg10=0.00 total=12\n"
        "8 0 sda" + " 1" * 17 + "\nNode 0, zone DMA 1 2\n",
        "\1processor\t: 0\nmodel name\t: one\n", "\1" "900 800",
        "\2  eth0: 1 2 3 4 5 6 7 8 9 10\n",
        "\3ffffffff81000000 T _stext\nffffffffc0000000 t open\t[mod]\n",
        "\3mod 16384 0 - Live 0xffffffffc0000000 (O)\n",
        "\4" "22 1 8:1 /a /mnt\\040x rw - ext4 /dev/sda1 rw\n"]


def tracefs():
    """The fields, and the numbers of the types, are those of tracefs.c."""
    def event(name, **types):
        record = struct.pack("<Q", 4 << 16 | 8) * 12 + b"a/b\0" b"\x18\0c\0"
        return field(1, name) + field(3, record) + field(4, 4) + b"".join(
            field(2, field(1, kind) + field(2, key.encode()) +
                  field(3, 8 * at) + field(4, 8 if kind in (0, 3, 6) else 4))
            for at, (key, kind) in enumerate(types.items()))

    yield event(b"x", function=0, **dict(zip("abcdefghi", range(1, 10))))
    yield event(b"cgroup_mkdir", path=7, root=1, id=0)
    yield event(b"ext4_sync_file_enter", dev=2, ino=0, parent=0)
    yield event(b"sys_enter", id=0, args=6)
    yield event(b"f2fs_get_data_block", m_len=0, m_lblk=0)
    yield event(b"workqueue_execute_start", work=0, function=0)


for target in (config, elf, events, ipc, jit, markers, options, proc, query,
               question, trace, tracefs):
    (FOLDER / target.__name__).mkdir(parents=True)
    for number, seed in enumerate(target()):
        (FOLDER / target.__name__ / str(number)).write_bytes(
            seed.encode() if isinstance(seed, str) else seed)
