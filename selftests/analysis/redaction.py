#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The redactor lets no secret through, and changes no finding."""

import fnmatch
import glob
import gzip
import ipaddress
import random
import re
import subprocess
import zlib

from asking import ask, dump, report, samples
from harness import BUILD, TESTS, equal, main
from pftrace import ask_importer
from scenes import slow_fsync, spikes
from story import Story, ns, random_story
from trace_pb2 import Trace, TracePacket
from traces import (CLEARED, LINUX, MS, START, encode, event, field, futex,
                    generic, inet, inode, interned, kernel, marker, process,
                    sample, save, sleeper, span, subject, symbols, track)

OUT = "redacted.pftrace"
STANDIN = "x[0-9a-f]{12}"

# What becomes of every text that protos/ declares, when nothing else is known
# of it. An event's message is named without its FtraceEvent. A text that is in
# none of these lists fails the test until someone has decided.
KEPT = """
    CompactSched.intern_table Thread.name ThreadDescriptor.thread_name
    Subject.comm *.comm *.*_comm TaskRename.???comm Block*.rwbs
    Process.cmdline ProcessDescriptor.process_name SchedProcessExec.filename
    kernel_symbols.str Omission.cause Cpu.processor Utsname.sysname
    Utsname.release Utsname.machine SystemInfo.tracing_service_version
    BuddyInfo.node BuddyInfo.zone ThermalZone.name ThermalZone.type
    CpuIdleStateEntry.state IrqHandlerEntry.name Ipi*.reason Binder*.tag
    Clk*.name Clock*.name Regulator*.name CdevUpdate.type SuspendResume.action
    ThermalTemperature.thermal_zone""".split()
REPLACED = """
    Subject.cgroup Subject.matched_cgroups Subject.host Subject.boot_id
    WaitTable.texts InodeFileMap.mount_points Entry.paths TrackEvent.name
    TrackEvent.categories TrackDescriptor.*name CounterDescriptor.unit_name
    ProcessDescriptor.process_labels source_locations.f*_name
    event_categories.str event_names.str debug_annotation_names.str
    function_names.str build_ids.str mapping_paths.str log_message_body.str
    ProcessHeapSamples.heap_name Timebase.name Tracepoint.name
    FtraceStats.*_ftrace_events DiskStat.device_name DevfreqValue.key
    Generic.event_name Print.buf Console.msg Cgroup*.cname Cgroup*.*path
    Cgroup*.name F2fsUnlinkEnter.name Net*.name NapiGroReceiveEntry.name
    Ufshcd*.dev_name DevfreqFrequency.dev_name Dwc3*.name Kvm*.name
    DmaFence*.driver DmaFence*.timeline Drm*.name SyncTimeline.name
    VirtioGpu*.name Cma*.name RpmStatus.name WakeupSource*.name
    DevicePm*.device DevicePm*.driver DevicePm*.parent DevicePm*.pm_ops
    WorkqueueQueueWork.workqueue source_paths.str
    SystemInfo.machine_name""".split()
DROPPED = """
    TracePacket.trace_config TracePacket.synchronization_marker
    TracePacket.*compressed_packets TracePacket.service_event
    TracePacket.trace_provenance TracePacket.protovms Utsname.version forked.*
    Omission.message DebugAnnotation.name DebugAnnotation.string_value
    DebugAnnotation.legacy_json_value debug_annotation_string_values.str
    SourceLocation.f*_name ProfilePacket.strings Timebase.raw_event
    Tracepoint.filter EventDescriptor.name Field.name Field.str_value
    Block*.cmd Scsi*.cmnd UfshcdCommand.str Dwc3*.str Dwc3*.msg I2c*.buf
    F2fsWriteCheckpoint.msg TrapReg.fn Drm*.dev SyncTimeline.value
    ModuleSymbols.* Line.* LegacyEvent.id_scope""".split()


def redact(*paths):
    with open(OUT, "wb") as file:
        subprocess.run([f"{BUILD}/selftests/analysis/redact", *paths],
                       stdout=file, check=True)
    with open(OUT, "rb") as file:
        return file.read()


def redacted(*parts):
    save(*parts)
    return redact("ringside.pftrace")


def texts_in(message, path=()):
    """The way to each string and each field of bytes."""
    for each in message.fields:
        if each.type in (each.TYPE_STRING, each.TYPE_BYTES):
            yield *path, each
        elif each.message_type and each not in path:
            yield from texts_in(each.message_type, (*path, each))


def name_of(path):
    if {"interned_data", "forked"} & {each.name for each in path}:
        return f"{path[1].name}.{path[-1].name}"
    owner = path[-1].containing_type.name.removesuffix("FtraceEvent")
    return f"{owner}.{path[-1].name}"


def planted(path, value):
    for each in reversed(path):
        value = field(each.number, value)
    return value


def text_at(message, path):
    for each in path:
        message = getattr(message, each.name)
        if each.label == each.LABEL_REPEATED:
            if not message:
                return None
            message = message[0]
    return message


def test_every_text_of_the_schema_is_decided():
    paths = list(texts_in(TracePacket.DESCRIPTOR))
    assert len(paths) > 200
    data = redacted(*(field(1, field(8, 1) + planted(path, b"secret%d_" % at))
                      for at, path in enumerate(paths)))

    wrong = {}
    for at, (path, packet) in enumerate(
            zip(paths, Trace.FromString(data).packet, strict=True)):
        fate = ("kept" if b"secret%d_" % at in data else
                "replaced" if text_at(packet, path) else "dropped")
        decided = [word for word, globs in dict(
            kept=KEPT, replaced=REPLACED, dropped=DROPPED).items()
            if any(fnmatch.fnmatchcase(name_of(path), each) for each in globs)]
        if decided != [fate]:
            wrong[name_of(path)] = fate, decided
    equal(wrong, {})


def secrets():
    """A trace with the word in each form of text that the recorder writes."""
    story, path = Story(100), "/secret/a secret.db"
    story.process(10, "db")
    objects = [inode("file", 1, path), inode("unix", 2, "@secret"),
               inode("unix", 3, "secret.sock"), inode("other", 4, "secret"),
               inet("client", 5432, 9, address="198.51.100.7"),
               inet("client", 80, 9, address="fd00:5ec::7"),
               futex(10, 0x7f5ec5ec5ec0, True)]
    for at, each in enumerate(objects):
        story.wait(10, 10 * at + 1, 10 * at + 5, "read", each)
    names = [f"fsync {path}", "read secret", "throttled /secret", "secret",
             *(f"trigger {kind}secret" for kind in
               ("", "mark:", "user:", "slice:", "event:probe/"))]
    lines = [["/secret/db", "--password=secret"], ["db: secret@pts/secret"],
             ["/home/a secret/db"], ["/bin/db -p /a/secret"], ["", "secret"],
             ["ringside", "secret"]]
    return [
        *story.told(), subject(cgroup="secret, /secret/a", host="secret",
                               matched_cgroups=["/secret@secret.service"]),
        symbols(f"read {path}", "read unix @secret", "futex 0x7f5ec5ec5ec0",
                "read tcp 198.51.100.7:80", "read udp [fd00:5ec::7]:80"),
        *(dict(process_tree=dict(processes=[dict(pid=20 + at, cmdline=line)]))
          for at, line in enumerate(lines)),
        kernel(MS, 10, sched_process_exec=dict(pid=10, filename="/secret/db")),
        *(marker(MS, 10, text) for text in (
            "B|10|secret", "E|10|secret", "I|10|secret", "C|10|secret|7",
            "S|10|secret|7", "F|10|secret|7", "G|10|secret|secret|7",
            "H|10|secret|7", "N|10|secret|secret")),
        generic(1, 10, "task_cgroup", pid=10, path="/secret", secret=1),
        generic(1, 10, "oom_kill", pid=30, cgroup="/secret", limit="secret"),
        generic(1, 10, "secret", comm="secret", path="secret"),
        generic(1, 10, "sched_process_free", pid=99, name="secret"),
        dict(CLEARED, interned_data=dict(
            event_names=interned(names),
            debug_annotation_string_values=interned([path]))),
        track(1, "secret sent"), track(2, "/secret"),
        *(span(2 * MS, 3 * MS, 1, name, category, tid=10, path=path,
               cgroup="/secret", device="secret", secret="secret")
          for name in names for category in
          ("fsync", "block", "throttle", "trigger", "mark", "flight")),
        *(event(4 * MS, 2, "TYPE_INSTANT", "secret", category, comm="secret")
          for category in ("log", "off_cpu", "secret")),
        field(1, field(8, START) + field(999, b"secret")),
        field(1, field(1, field(1, 0) + field(2, field(1, START + MS) +
                                              field(70000, b"secret"))))]


def test_no_secret_is_left_in_a_text_that_has_a_form():
    data = redacted(*secrets(), marker(MS, 10, "B|secret"),
                    marker(MS, 10, "C|10|a|secret"), marker(MS, 10, "secret"))
    shown = ask(f"dump {OUT}")
    for secret in b"secret", b"198.51", b"fd00", b"5ec5ec5ec":
        assert secret not in data + shown, secret
    for kept in (r"tcp 2[45]\d\.[\d.]+:5432", r"tcp \[2001:db8:[\da-f:]+\]:80",
                 f"fsync /{STANDIN}/{STANDIN} ", f"trigger slice:{STANDIN} ",
                 f"cmdline=/{STANDIN}/db\n", rf"C\|10\|{STANDIN}\|7"):
        assert re.search(kept.encode(), shown), kept


def test_numbers_that_are_addresses_or_arguments():
    address, user = 0xffffffff81234560, 0x7f5ec5ec5ec0
    inet4 = int.from_bytes(ipaddress.ip_address("198.51.100.7").packed,
                           "little")
    redacted(LINUX, kernel(1, 10, sys_enter=dict(id=9, args=[user, 7])),
             kernel(2, 10, sys_exit=dict(id=9, ret=user)),
             kernel(3, 10, sys_exit=dict(id=0, ret=-2)),
             generic(7, 10, "sys_exit_32", id=192, ret=0xf75ec000 - 2**32),
             generic(1, 10, "sys_enter_32", name="read", id=3, args0=7),
             generic(2, 10, "page_fault_user", address=user, ip=user),
             kernel(3 * MS, 10, kfree=dict(call_site=address)),
             kernel(4 * MS, 10, kvm_mmio=dict(val=7)),
             kernel(5 * MS, 10, tcp_retransmit_skb=dict(
                 saddr=0x100007f, daddr=inet4, dport=80)),
             sleeper(6 * MS, 10, "read",
                     inet("client", 80, 9, address="198.51.100.7")))
    (enter, mapped, failed, narrow, fault, free, guest, tcp,
     asleep, mapped32) = (each["args"] for each in dump(path=OUT))
    equal([enter, failed, narrow, guest],
          [dict(id=9), dict(id=0, ret=-2), dict(name="read", id=3), {}])
    assert mapped["ret"] != user and mapped32["ret"] >= 0
    equal(fault, dict(address=mapped["ret"]))
    assert int(free["call_site"], 16) != address
    standin = ipaddress.ip_address(tcp["daddr"].to_bytes(4, "little"))
    assert standin.is_reserved and tcp["saddr"] == 0x100007f
    equal(asleep["object"], f"tcp {standin}:80")


def test_a_stack_keeps_only_the_names_of_the_kernel():
    def frames(*pairs):
        return [dict(iid=iid, function_name_id=iid, mapping_id=mapping,
                     rel_pc=0x5ec5ec) for iid, mapping in pairs]

    data = redacted(
        dict(CLEARED, interned_data=dict(
            mapping_paths=interned(["kernel", "secret"]),
            mappings=[dict(iid=1, path_string_ids=[1]),
                      dict(iid=2, path_string_ids=[1, 2])])),
        dict(trusted_packet_sequence_id=2, interned_data=dict(
            function_names=interned(["secret", "vfs_read"]),
            frames=frames((1, 2), (2, 1)),
            callstacks=[dict(iid=1, frame_ids=[1, 2])])),
        sample(0, 10, 1),
        # The next file gives the same ids other meanings.
        dict(CLEARED, interned_data=dict(function_names=interned(["secret"]),
                                         frames=frames((1, 1)))))
    assert b"secret" not in data and field(4, 0x5ec5ec) not in data
    assert re.fullmatch(f"{STANDIN};vfs_read",
                        ";".join(dump(path=OUT)[0]["stack"]))


def test_standins_hold_for_one_run_and_each_file_says_so():
    save(subject(host="db1"), *spikes())
    packets = Trace.FromString(redact(*["ringside.pftrace"] * 2)).packet
    first, second = (each.process_tree.subject.host for each in packets
                     if each.process_tree.HasField("subject"))
    equal(first, second)
    equal([each.ringside_redacted for each in packets
           if each.HasField("system_info")], [True, True])

    redact("ringside.pftrace")
    summary = report(path=OUT)
    assert summary["redacted"] and not report()["redacted"]
    assert summary["host"] not in (first, "db1")
    assert b"\nRedacted: " in ask(f"report {OUT}")


def test_workloads_stay_what_they_were():
    paths = ["/system.slice/pg@a.service/x", "/system.slice/pg@b.service",
             f"/machine.slice/libpod-{'5e' * 32}.scope", "/jobs/one"]
    story = Story(100)
    for pid, path in enumerate(paths, 10):
        story.process(pid, "worker")
        story.add(generic(0, pid, "task_cgroup", pid=pid, path=path))
        story.nap(pid, 100 - pid, 100)
    redacted(*story.told(), subject(cgroup="pg"))
    summary = report(path=OUT)
    names = " ".join(each["name"] for each in summary["workloads"][1:])
    assert re.fullmatch(rf"({STANDIN})@{STANDIN}\.service "
                        rf"\1@{STANDIN}\.service [0-9a-f]{{12}} "
                        f"/{STANDIN}/{STANDIN}", names), names
    equal(summary["subject"]["whole_ns"], report()["subject"]["whole_ns"])
    assert ns(170) < summary["subject"]["whole_ns"] < ns(180)


# The keys whose texts are replaced, or are made from such texts.
NAMES = {"text", "object", "client", "path", "cgroup", "cmdline", "name",
         "host", "boot_id", "redacted", "stacks"}


def without_names(value):
    if isinstance(value, list):
        return [without_names(each) for each in value]
    if isinstance(value, dict):
        return {key: without_names(each) for key, each in value.items()
                if key not in NAMES}
    return value


def wording(summary):
    return [re.sub(r"(?<= )(/|0x)[^ ,:]*", "X", each["text"])
            for each in summary["findings"]]


def check_same(path):
    redact(path)
    before, after = report(path=path), report(path=OUT)
    for key in before.keys() - NAMES:
        equal((key, without_names(after[key])),
              (key, without_names(before[key])))
    equal(wording(after), wording(before))


def unpack(path):
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        packets = Trace.FromString(file.read()).packet
    save(*(zlib.decompress(each.compressed_packets) if each.compressed_packets
           else encode(each) for each in packets))
    return "ringside.pftrace"


def test_real_programs_have_the_same_findings():
    paths = sorted(glob.glob(f"{TESTS}/../programs/traces/*.gz"))
    assert paths
    for number, path in enumerate(paths):
        check_same(unpack(path))
        ask_importer(OUT, f"program{number}",
                     has_runs="select count(*) > 0 from sched")


def test_stories_have_the_same_findings():
    for packets in slow_fsync(), spikes(), random_story(1).told():
        save(*packets)
        check_same("ringside.pftrace")


def test_another_recorder_has_the_same_findings():
    check_same(unpack(samples("perfetto56.pftrace")[0]))
    ask_importer(OUT, "perfetto", has_runs="select count(*) > 0 from sched")


def test_damaged_packets_come_out_well_formed():
    save(process(10, "db"), *secrets())
    with open("ringside.pftrace", "rb") as file:
        packets = [each.SerializeToString()
                   for each in Trace.FromString(file.read()).packet]
    choose, damaged = random.Random(1), []
    for _ in range(5000):
        packet = bytearray(choose.choice(packets))
        for _ in range(choose.randint(1, 3)):
            packet[choose.randrange(len(packet))] = choose.randrange(128)
        damaged.append(field(1, bytes(packet)))
    assert len(Trace.FromString(redacted(*damaged)).packet) > 2500


main(needs_module=False)
