# SPDX-License-Identifier: GPL-2.0-only
"""
What a scene is made of: services, disks and recordings.

A guest's clock leaps ahead whenever it waits for the host. So a scene has its
files in memory and its disks in null_blk, and its times repeat.
"""

import contextlib
import glob
import os
import re
import shlex
import shutil
import subprocess

import harness
from harness import (BUILD, TESTS, defer, equal, make_cgroup, mount, read, sh,
                     spawn, wait_until, write)

ACTORS = os.path.normpath(f"{TESTS}/../programs/actors")
PREPARED = f"{BUILD}/selftests/programs"

_in_memory = set()


def _copy_to_memory(path):
    """The root is an overlay, which copies whatever is touched."""
    folder, name = os.path.split(path)
    if not name:
        return
    _copy_to_memory(folder)
    path = os.path.join(os.path.realpath(folder), name)
    if (path in _in_memory or not os.path.lexists(path)
            or re.match("/(dev|proc|run|scratch|sys)(/|$)", path)):
        return
    _in_memory.add(path)
    os.utime(path, follow_symlinks=False)
    if os.path.islink(path):
        _copy_to_memory(os.path.normpath(
            os.path.join(os.path.dirname(path), os.readlink(path))))


def rehearse(command):
    """Runs it once, and brings the files that it used to memory."""
    subprocess.run(["strace", "-fzqq", "--seccomp-bpf", "-e", "openat,execve",
                    "-o", "/run/calls", "sh", "-c", command],
                   check=True, stdout=subprocess.DEVNULL)
    for path, rest in re.findall(r'"(/[^"]*)"(.*)', read("/run/calls")):
        _copy_to_memory(os.path.normpath(path))
        # An overlay remembers a folder's list for as long as it is open.
        if "O_DIRECTORY" in rest and os.path.realpath(path) in _in_memory:
            folder = os.open(path, os.O_RDONLY)
            defer(os.close, folder)
            os.listdir(folder)


def install(name, source=None):
    """Under a path that says nothing of the host, as traces are kept."""
    source = source or f"{ACTORS}/{name}"
    if not os.path.exists(f"/usr/local/bin/{name}"):
        shutil.copy(source, f"/usr/local/bin/{name}")


def inside(cgroup, command):
    return "sh -c " + shlex.quote(
        f"echo $$ >{cgroup}/cgroup.procs; exec {command}")


def _end(cgroup):
    write(f"{cgroup}/cgroup.kill", 1)
    wait_until(lambda: "populated 0" in read(f"{cgroup}/cgroup.events"))


def serve(name, command, port=None):
    """In the cgroup of that name, until the test ends."""
    cgroup = make_cgroup(name)
    defer(_end, cgroup)
    process = spawn(inside(cgroup, command), stdout=subprocess.DEVNULL)

    def is_listening():
        equal(process.poll(), None)
        return re.search(f":{port:04X} 0+:0000 ",
                         read("/proc/net/tcp") + read("/proc/net/udp"))

    if port:
        wait_until(is_listening, 3600)
    return process


def make_disk(name, microseconds):
    """Returns a device that takes so long over each request."""
    folder = f"/sys/kernel/config/nullb/{name}"
    os.mkdir(folder)
    defer(os.rmdir, folder)
    for setting, value in dict(size=128, memory_backed=1, irqmode=2,
                               completion_nsec=microseconds * 1000,
                               power=1).items():
        write(f"{folder}/{setting}", value)
    return f"/dev/{name}"


def mount_disk(name, microseconds):
    device = make_disk(name, microseconds)
    sh(f"mkfs.ext4 -q -b 4096 -E lazy_itable_init=0 {device}")
    mount(device, name)
    return os.path.abspath(name)


def _keep(name):
    shutil.copyfile("ringside.pftrace", f"/out/{name}.pftrace")
    for path in glob.glob("ringside.pftrace*"):
        os.remove(path)


def record(name, arguments, status=0):
    result = subprocess.run(f"exec ringside record {arguments}", shell=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            text=True)
    equal((result.returncode, result.stderr), (status, result.stderr))
    _keep(name)


def record_meanwhile(name, options, client):
    """The client is not the recorder's command, so it is not the subject."""
    sh(f"exec >/dev/null 2>log; ringside record --background {options} && "
       f"{client} && ringside stop")
    _keep(name)


def record_service(name, service, client, plant=contextlib.nullcontext):
    """As the client's user would, the service's owner, and the machine's."""
    with plant():
        record(name, f"-- {client}")
    with plant():
        record_meanwhile(f"{name}-service", f"--cgroup /{service}", client)
    with plant():
        record_meanwhile(f"{name}-machine", "", client)


def main():
    sh("""modprobe null_blk nr_devices=0
          mountpoint -q /sys/kernel/config ||
              mount -t configfs configfs /sys/kernel/config
          mount -t tmpfs scratch /scratch""")
    write("/sys/fs/cgroup/cgroup.subtree_control", "+memory")
    install("ringside", f"{BUILD}/ringside")
    os.environ["PATH"] = "/usr/local/bin:/usr/sbin:/usr/bin"
    # The kernel opens these itself, so no rehearsal shows them.
    for path in "/bin/sh", "/usr/bin/python3", *glob.glob("/lib*/ld-linux*"):
        _copy_to_memory(path)
    rehearse("ringside record -o /dev/null -- true 2>/dev/null")
    harness.main()
