# SPDX-License-Identifier: GPL-2.0-only
"""
What a scene is made of: services, disks and recordings. Its files are in
memory and its disks in null_blk, so nothing waits for the host.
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
from rehearsal import rehearse

ACTORS = os.path.normpath(f"{TESTS}/../programs/actors")
PREPARED = f"{BUILD}/selftests/programs"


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


def make_disk(microseconds):
    """Returns a device that takes so long over each request."""
    folder = "/sys/kernel/config/nullb/nullb0"
    os.mkdir(folder)
    defer(os.rmdir, folder)
    for setting, value in dict(size=128, memory_backed=1, irqmode=2,
                               completion_nsec=microseconds * 1000,
                               power=1).items():
        write(f"{folder}/{setting}", value)
    return "/dev/nullb0"


def mount_disk(name, microseconds):
    device = make_disk(microseconds)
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
    rehearse("ringside record -o /dev/null -- true 2>/dev/null")
    harness.main()
