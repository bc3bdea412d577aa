#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The netlink family, through the kernel's own client and our YAML spec."""

import errno
import mmap
import os
import select
import socket
import struct

from harness import PAGE_SIZE, TESTS, boottime, defer, equal, main, read, sh
from ynl.lib import NlError, YnlFamily

SPEC = f"{TESTS}/../../kmod/uapi/ringside.yaml"
_family = None


def family():
    global _family
    _family = _family or YnlFamily(SPEC, schema="")
    return _family


class Device:
    def __init__(self):
        self.fd = os.open("/dev/ringside", os.O_RDWR)
        defer(os.close, self.fd)

    def do(self, command, **attributes):
        return family().do(command, {"fd": self.fd} | {
            name.replace("_", "-"): value
            for name, value in attributes.items()})

    def dump(self, command):
        return family().dump(command, {"fd": self.fd})

    def configure(self, **attributes):
        usual = dict(ring_abi=self.do("version")["ring-abi"], ring_size=1)
        return self.do("configure", **usual | attributes)


def refused(code, words, function, *args, **attributes):
    try:
        function(*args, **attributes)
    except NlError as error:
        equal(errno.errorcode[-error.nl_msg.error], errno.errorcode[code])
        assert words in error.nl_msg.extack["msg"], error.nl_msg.extack
    else:
        assert False, "it was accepted"


def test_a_whole_recording():
    device = Device()
    equal("ringside " + device.do("version")["version"],
          sh("ringside version"))
    assert "sched/sched_switch" in device.do("list")["event"]
    assert boottime() < device.do("clocks")["boottime"] < boottime()

    reply = device.configure(event=["power/cpu_idle"], name="mine",
                             ring_size=100000)
    equal(reply["ring-size"], 131072)
    for command, state in ("start", "running"), ("stop", "stopped"):
        device.do(command)
        status, = Device().dump("status")
        equal([status[key] for key in ("id", "name", "pid", "state")],
              [reply["id"], "mine", os.getpid(), state])
    assert "power/cpu_idle" in status["event"]
    assert len(device.dump("tasks")) > 10

    poll = select.poll()
    poll.register(device.fd, 0)
    equal(poll.poll(0), [])
    Device().do("hangup", id=reply["id"])
    equal(poll.poll(0), [(device.fd, select.POLLHUP)])


def test_rings_are_whole_pages_of_any_size():
    least = max(32 << 10, PAGE_SIZE)
    for asked, given in ((1, least), (PAGE_SIZE, least), (least, least),
                         (least + 1, 2 * least), (3 << 20, 4 << 20)):
        device = Device()
        reply = device.configure(ring_size=asked)
        cursors, size = reply["cursor-size"], reply["map-size"]
        equal((reply["ring-size"], cursors % PAGE_SIZE, size % PAGE_SIZE),
              (given, 0, 0))
        with mmap.mmap(device.fd, size, prot=mmap.PROT_READ,
                       offset=cursors) as rings:
            equal(rings[-1], 0)


def test_every_command_needs_the_device():
    for name, operation in family().ops.items():
        send = family().do if "do" in operation else family().dump
        refused(errno.EPERM, "fd must be", send, name, {})
        refused(errno.EPERM, "fd must be", send, name, {"fd": 1})
        refused(errno.EPERM, "fd must be", send, name, {"fd": 2**32 - 1})


def test_policies_are_strict():
    device = Device()
    refused(errno.EINVAL, "Unknown attribute", device.do, "start", id=1)
    refused(errno.EINVAL, "policy validation", device.configure, name="n" * 64)

    short_fd = struct.pack("BBxxHHH2x", 1, 1, 6, 1, device.fd)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 16) as raw:
        raw.send(struct.pack("IHHII", 16 + len(short_fd),
                             family().nlproto.family_id, 1, 1, 0) + short_fd)
        equal(struct.unpack_from("i", raw.recv(4096), 16)[0], -errno.EINVAL)


def test_a_refused_configuration_changes_nothing():
    device = Device()
    refused(errno.EINVAL, "after it is configured", device.do, "start")
    refused(errno.EPROTO, "ring-abi", device.configure, ring_abi=0)
    refused(errno.ENOENT, "no such event", device.configure,
            event=["power/cpu_idle", "power/nonsense"])
    refused(errno.ERANGE, "1 GiB", device.configure, ring_size=2**63)
    refused(errno.EINVAL, "below", device.configure, sched_text_start=1)
    equal(device.dump("status"), [])

    device.configure(name="taken")
    assert "power/cpu_idle" not in device.dump("status")[0]["event"]
    refused(errno.EALREADY, "already", device.configure)
    refused(errno.EINVAL, "not running", device.do, "stop")
    refused(errno.EEXIST, "that name", Device().configure, name="taken")
    refused(errno.ESRCH, "that id", device.do, "hangup", id=0)


def test_generic_events_and_filters_are_checked():
    device = Device()
    folder = "/sys/kernel/tracing/events"
    fork = int(read(f"{folder}/sched/sched_process_fork/id"))

    refused(errno.EINVAL, "between configure and start", device.do,
            "add-event", event_id=fork)
    refused(errno.ESRCH, "no such process", device.configure, process=[2**23])
    refused(errno.ERANGE, "no such CPU", device.configure, cpu=[2**20])
    refused(errno.ENOENT, "no such cgroup", device.configure, cgroup="/none")
    refused(errno.ERANGE, "out of range", device.configure, syscall=[1024])

    device.configure(syscall=[1023])
    refused(errno.EINVAL, "event-id is required", device.do, "add-event")
    refused(errno.ENOENT, "no event has that id", device.do, "add-event",
            event_id=2**31)
    device.do("add-event", event_id=fork, unfiltered=True)
    refused(errno.EEXIST, "already", device.do, "add-event", event_id=fork)
    status, = device.dump("status")
    equal((status["generic-events"], status["event"][-1]),
          (1, "sched/sched_process_fork"))

    equal(device.do("mark", text="early")["marked"], 0)
    device.do("start")
    equal(device.do("mark", text="now")["marked"], 1)
    equal(device.do("stop")["unmatched"], {"syscalls"})
    assert {"cgroup-id": 1, "cgroup": ["/"]} in device.dump("cgroups")
    assert device.dump("files") and device.dump("memory")


def test_counters_are_checked():
    clock = dict(perf_type=1, perf_config=0)
    device = Device()
    device.configure()
    refused(errno.EINVAL, "needs the event", device.do, "add-counter",
            frequency=1, **clock)

    device = Device()
    refused(errno.ERANGE, "256 KiB", device.configure, stack_size=2**20)
    device.configure(event=["ringside/mappings"])
    for code, words, attributes in (
            (errno.EINVAL, "one rate", clock),
            (errno.EINVAL, "one rate", clock | dict(frequency=1, period=1)),
            (errno.ERANGE, "at most", clock | dict(frequency=10001)),
            (errno.ERANGE, "at most", clock | dict(period=1000)),
            (errno.EINVAL, "of hardware",
             dict(perf_type=4, perf_config=0, period=1))):
        refused(code, words, device.do, "add-counter", **attributes)
    device.do("add-counter", frequency=100, **clock)
    refused(errno.EINVAL, "one counter", device.do, "add-counter",
            frequency=100, **clock)
    assert len(device.dump("mappings")) > 3


def test_limits():
    if os.sysconf("SC_PHYS_PAGES") * PAGE_SIZE < 4 << 30:
        refused(errno.ENOMEM, "a quarter", Device().configure,
                ring_size=1 << 30)
    for _ in range(32):
        Device().configure()
    refused(errno.EBUSY, "limit of 32", Device().configure)
    equal(len(Device().dump("status")), 32)


main()
