# SPDX-License-Identifier: GPL-2.0-only
"""Perfetto's own programs, on sockets in the test's folder."""

import contextlib
import os
import shutil
import signal
import socket
import struct
import subprocess

import commit_data_request_pb2
import data_source_config_pb2
import ipc_pb2
import producer_port_pb2 as port
from harness import IS_X86, Skip, defer, equal, read, spawn, wait_until, write
from pftrace import Trace

PEERS = os.environ.get("RINGSIDE_PEERS", "")


def program(name):
    """Debian unstable's, through its own loader, or else the machine's."""
    libraries = f"{PEERS}/usr/lib/x86_64-linux-gnu"
    path = shutil.which(name, path=f"{PEERS}/usr/bin:{PEERS}/usr/sbin")
    if PEERS and path and IS_X86:
        return (f"{libraries}/ld-linux-x86-64.so.2 --argv0 {name} "
                f"--library-path {libraries}:{PEERS}/usr/lib/perfetto {path}")
    if not shutil.which(name):
        raise Skip(f"Perfetto's {name} is not installed")
    return name


def source(name, options="", buffer=0):
    section = dict(inode_file_map="inode_file",
                   perf="perf_event").get(name, name)
    options = options and f"{section}_config {{ {options} }}"
    return (f'data_sources {{ config {{ name: "linux.{name}" '
            f"target_buffer: {buffer} {options} }} }}\n")


def ftrace(events, options=""):
    names = " ".join(f'ftrace_events: "{name}"' for name in events.split())
    return source("ftrace", f"{names} {options}")


class Daemon:
    def __init__(self, command, log):
        self.path = os.path.abspath(log)
        with open(log, "w") as file:
            self.process = spawn(command, stdout=file, stderr=file)

    def log(self):
        return read(self.path)

    def wait_for(self, text, count=1):
        def has_said():
            log = self.log()
            assert log.count(text) >= count or self.process.poll() is None, log
            return log.count(text) >= count
        wait_until(has_said)

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        yield
        self.process.send_signal(signal.SIGCONT)

    def end(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)


def start_traced(producers=None):
    """All that is started from now on finds it through the environment."""
    os.environ["PERFETTO_PRODUCER_SOCK_NAME"] = (
        producers or os.path.abspath("producers"))
    os.environ["PERFETTO_CONSUMER_SOCK_NAME"] = os.path.abspath("consumers")
    traced = Daemon(program("traced"), "traced.log")
    traced.wait_for("Started traced")
    return traced


def start_producer(arguments="", log="producer.log"):
    producer = Daemon(f"ringside producer {arguments}", log)
    producer.wait_for("connected to traced")
    return producer


def perfetto(arguments, config=""):
    return subprocess.run(f"{program('perfetto')} {arguments}", shell=True,
                          input=config, text=True, capture_output=True,
                          check=True, timeout=120).stdout


class Session(Daemon):
    """With a producer, it is live once it has been made."""

    def __init__(self, producer, config, name="trace"):
        started = producer and producer.log().count(": started")
        # An emulated machine can need far more than the usual 5 s.
        write(f"{name}.config", config + "flush_timeout_ms: 60000\n"
              "data_source_stop_timeout_ms: 60000\n")
        super().__init__(f"{program('perfetto')} --txt -c {name}.config "
                         f"-o {name}.pftrace", f"{name}.log")
        self.file = f"{name}.pftrace"
        if producer:
            wait_until(lambda: producer.log().count(": started") > started
                       or self.process.poll() is not None)
            assert not self.process.poll(), self.log()

    def finish(self):
        self.process.send_signal(signal.SIGINT)
        return self.wait()

    def wait(self):
        """The trace, in which traced must have found no fault."""
        assert self.process.wait(120) == 0, self.log()
        trace = Trace(self.file)
        stats = trace.payloads("trace_stats")[-1]
        faults = [stats.invalid_packets, stats.chunks_discarded,
                  stats.patches_discarded, stats.flushes_failed]
        for each in stats.buffer_stats:
            faults += [each.abi_violations, each.patches_failed,
                       each.chunks_committed_out_of_order,
                       each.trace_writer_packet_loss]
        assert not any(faults), stats

        trace.stats = stats
        reports = trace.payloads("ftrace_stats")
        trace.notes = "\n".join(sorted(
            {line for each in reports for line in each.failed_ftrace_events}))
        trace.unknown = {name for each in reports
                         for name in each.unknown_ftrace_events}
        trace.lost = sum(cpu.dropped_events for each in reports
                         for cpu in each.cpu_stats)
        return trace


class Application:
    """A second producer, as a program with Perfetto's SDK would be."""

    def __init__(self):
        self.socket = socket.socket(socket.AF_UNIX)
        defer(self.socket.close)
        self.socket.settimeout(60)
        self.socket.connect(os.environ["PERFETTO_PRODUCER_SOCK_NAME"])
        self.input = self.socket.makefile("rb")
        defer(self.input.close)

        self._send(msg_bind_service=dict(service_name="ProducerPort"))
        self.bound = self._receive().msg_bind_service_reply
        self._call("InitializeConnection",
                   port.InitializeConnectionRequest(producer_name="app"))
        self._call("GetAsyncCommand", None, reply=True)
        self._call("RegisterDataSource", port.RegisterDataSourceRequest(
            data_source_descriptor=dict(name="track_event")))

    def _send(self, **fields):
        data = ipc_pb2.IPCFrame(request_id=1, **fields).SerializeToString()
        self.socket.sendall(struct.pack("<I", len(data)) + data)

    def _receive(self):
        size, = struct.unpack("<I", self.input.read(4))
        return ipc_pb2.IPCFrame.FromString(self.input.read(size))

    def _call(self, name, arguments, reply=False):
        method, = (each.id for each in self.bound.methods if each.name == name)
        self._send(msg_invoke_method=dict(
            service_id=self.bound.service_id, method_id=method,
            args_proto=arguments.SerializeToString() if arguments else b"",
            drop_reply=not reply))

    def write_and_leave(self, packets):
        """Each must be under 128 bytes."""
        command = port.GetAsyncCommandResponse()
        while not command.HasField("setup_data_source"):
            command.ParseFromString(
                self._receive().msg_invoke_method_reply.reply_proto)
        config = data_source_config_pb2.DataSourceConfig.FromString(
            command.setup_data_source.config)
        equal(config.name, "track_event")

        chunk = struct.pack("<IHH", 0, 1, len(packets))
        for packet in packets:
            chunk += bytes([packet.ByteSize()]) + packet.SerializeToString()
        self._call("CommitData", commit_data_request_pb2.CommitCopyRequest(
            chunks_to_move=dict(target_buffer=config.target_buffer,
                                data=chunk)), reply=True)
        while self._receive().msg_invoke_method_reply.has_more:
            pass
        # Until traced has seen it go, a flush would wait for it in vain.
        self.socket.shutdown(socket.SHUT_WR)
        self.input.read()
