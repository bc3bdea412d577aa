# SPDX-License-Identifier: GPL-2.0-only
"""A FUSE server that can be slowed, stopped, or made to ignore requests."""

import ctypes
import errno
import multiprocessing
import os
import signal
import struct
import subprocess
import time

from harness import Skip, defer, sh, state, wait_until

LOOKUP, FORGET, GETATTR, UNLINK, RENAME, OPEN, READ = 1, 2, 3, 10, 12, 14, 15
WRITE, RELEASE, FSYNC, FLUSH, INIT, CREATE = 16, 18, 20, 25, 26, 35
INTERRUPT, BATCH_FORGET = 36, 42
ROOT = 1


class Server:
    """Shows the file at path under every name, or without one is empty.

    It forgets what is written. Nothing is cached, so each open reaches it.
    """

    def __init__(self, folder, path=os.devnull):
        if subprocess.call(["modprobe", "fuse"]):
            raise Skip("this kernel lacks FUSE")
        with open(path, "rb") as file:
            self.content = file.read()
        self.nodes = {}
        self.ignored = multiprocessing.RawValue("i", 0)
        self.taken = multiprocessing.RawValue("i", 0)
        self.delay = multiprocessing.RawValue("d", 0)  # of opens and reads

        os.mkdir(folder)
        self.fd = os.open("/dev/fuse", os.O_RDWR)
        options = f"fd={self.fd},rootmode=40000,user_id=0,group_id=0"
        assert not ctypes.CDLL(None).mount(b"test", folder.encode(), b"fuse",
                                           0, options.encode())
        defer(sh, f"umount -cl {os.path.abspath(folder)}")
        self.process = multiprocessing.get_context("fork").Process(
            target=self._serve)
        self.process.start()
        os.close(self.fd)
        defer(self.end)

    def stop(self):
        os.kill(self.process.pid, signal.SIGSTOP)
        wait_until(lambda: state(self.process.pid) == "T")

    def ignore(self, opcode):
        """It takes those requests, counts them, and never answers."""
        self.ignored.value = opcode

    def end(self):
        self.process.kill()
        self.process.join()

    def _attributes(self, node):
        mode = 0o40755 if node == ROOT else 0o100755
        return struct.pack("6Q10I", node, len(self.content), *[0] * 7,
                           mode, 1, *[0] * 5)

    def _answer(self, opcode, node, body):
        """The reply's body, or an errno."""
        if opcode == INIT:
            return struct.pack("4I2HI40x", 7, 31, 1 << 17, 0, 0, 0, 4096)
        if opcode == LOOKUP and not self.content and body not in self.nodes:
            return errno.ENOENT
        if opcode in (LOOKUP, CREATE):
            name = body[16:] if opcode == CREATE else body
            node = self.nodes.setdefault(name, ROOT + 1 + len(self.nodes))
            entry = struct.pack("Q32x", node) + self._attributes(node)
            return entry + bytes(16 if opcode == CREATE else 0)
        if opcode == GETATTR:
            return bytes(16) + self._attributes(node)
        if opcode == READ:
            offset, size = struct.unpack_from("8xQI", body)
            return self.content[offset:offset + size]
        if opcode == WRITE:
            return body[16:20] + bytes(4)
        if opcode in (UNLINK, RENAME, FSYNC, RELEASE, FLUSH):
            return b""
        return bytes(16) if opcode == OPEN else errno.ENOSYS

    def _serve(self):
        while True:
            request = os.read(self.fd, 1 << 16)
            opcode, unique, node = struct.unpack_from("4xIQQ", request)
            if opcode == self.ignored.value:
                self.taken.value += 1
            elif opcode not in (FORGET, BATCH_FORGET, INTERRUPT):
                time.sleep(self.delay.value * (opcode in (OPEN, READ)))
                reply = self._answer(opcode, node, request[40:])
                error = 0
                if isinstance(reply, int):
                    error, reply = -reply, b""
                os.write(self.fd, struct.pack("IiQ", 16 + len(reply), error,
                                              unique) + reply)
