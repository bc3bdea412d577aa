# SPDX-License-Identifier: GPL-2.0-only
"""A FUSE file system that takes one kind of request and never answers it."""

import errno
import os
import stat
import struct
import subprocess
import threading

from harness import Skip, defer, sh

LOOKUP, FORGET, GETATTR, UNLINK, RENAME, WRITE, FSYNC = 1, 2, 3, 10, 12, 16, 20
RELEASE, FLUSH, INIT, CREATE, INTERRUPT, BATCH_FORGET = 18, 25, 26, 35, 36, 42
ROOT = 1
HEADER_SIZE = 40
HOUR = 3600


def _attributes(node):
    mode = stat.S_IFDIR | 0o777 if node == ROOT else stat.S_IFREG | 0o600
    return struct.pack("6Q10I", node, *[0] * 8, mode, 1, *[0] * 5)


def _answer(opcode, node, unique, body):
    """The reply's body, or an errno."""
    if opcode == INIT:
        return struct.pack("4I2HI40x", 7, 26, 0, 0, 0, 0, 4096)
    if opcode == GETATTR:
        return struct.pack("Q8x", HOUR) + _attributes(node)
    if opcode == CREATE:
        return (struct.pack("4Q8x", unique, 0, HOUR, HOUR)
                + _attributes(unique) + bytes(16))
    if opcode == WRITE:
        return body[16:20] + bytes(4)
    if opcode in (UNLINK, RENAME, FSYNC, RELEASE, FLUSH):
        return b""
    return errno.ENOENT if opcode == LOOKUP else errno.ENOSYS


class StallingFs:
    """It forgets what is written. The test's end frees those that wait."""

    def __init__(self, folder, stalls_at):
        if subprocess.call(["modprobe", "fuse"]):
            raise Skip("this kernel lacks FUSE")
        self.stalled = threading.Event()
        self.device = os.open("/dev/fuse", os.O_RDWR)
        defer(os.close, self.device)
        os.mkdir(folder)
        subprocess.run(
            ["mount", "-ic", "-t", "fuse", "stalling", folder, "-o",
             f"fd={self.device},rootmode=40000,user_id=0,group_id=0"],
            pass_fds=[self.device], check=True)
        server = threading.Thread(target=self._serve, args=[stalls_at],
                                  daemon=True)
        server.start()
        defer(server.join)
        defer(sh, f"umount -icfl {os.path.abspath(folder)}")

    def _serve(self, stalls_at):
        try:
            while request := os.read(self.device, 1 << 16):
                opcode, unique, node = struct.unpack_from("=4xIQQ", request)
                if opcode == stalls_at:
                    self.stalled.set()
                elif opcode not in (FORGET, INTERRUPT, BATCH_FORGET):
                    self._reply(unique, _answer(opcode, node, unique,
                                                request[HEADER_SIZE:]))
        except OSError:
            pass  # it was unmounted

    def _reply(self, unique, answer):
        error, body = (answer, b"") if isinstance(answer, int) else (0, answer)
        os.write(self.device,
                 struct.pack("IiQ", 16 + len(body), -error, unique) + body)
