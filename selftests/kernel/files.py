#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Inodes have their paths, and fsyncs and block requests their slices."""

import mmap
import os
import subprocess

from harness import (Skip, defer, equal, main, make_filesystem, mount, sh,
                     slow, write)
from recorder import Recorder, record

WRITES = "-e ext4_da_write_begin"
FILE, DIRECTORY = 1, 2


def here(name):
    return os.path.abspath(name)


def paths_by_write(trace, pid=None):
    """For each write in turn, the paths that its inode has at that time."""
    return [list(trace.inode(event.fields["dev"], event.fields["ino"],
                             event.time).paths)
            for event in trace.select("ext4_da_write_begin")
            if pid in (None, event.pid)]


def test_names_outlast_their_files():
    for name in "open", "unlinked", "linked":
        write(name, "")
    os.link("linked", "second")
    os.link("linked", "unused")
    opened, unlinked = (open(name, "wb", 0) for name in ("open", "unlinked"))
    os.unlink("unlinked")

    recorder = Recorder(WRITES + ",ext4_sync_file_enter")
    for file in opened, unlinked:
        with file:
            file.write(b"x")
    for name in "deleted", "old", "linked", "second", "odd \n name":
        write(name, "x")
    os.unlink("deleted")
    os.rename("old", "new")
    sh("sync open")
    trace = recorder.finish()

    equal(paths_by_write(trace, os.getpid()),
          [[here(name) for name in names] for names in (
              ["open"], ["unlinked"], ["deleted"], ["old", "new"],
              ["linked", "second"], ["linked", "second"], ["odd \n name"])])

    sync, = trace.select("ext4_sync_file_enter")
    equal(sync.fields["dev"], os.stat(".").st_dev)
    file, folder = (trace.inode(sync.fields["dev"], sync.fields[key],
                                sync.time) for key in ("ino", "parent"))
    equal((file.type, folder.type, list(folder.paths)),
          (FILE, DIRECTORY, [here(".")]))
    assert sh("stat -c %m .") in trace.payloads(
        "inode_file_map")[0].mount_points


def test_a_reused_number_inherits_no_name():
    recorder = Recorder(WRITES + ",ext4_allocate_inode")
    numbers = set()
    for name in "first", "second", "third":
        write(name, "x")
        numbers.add(os.stat(name).st_ino)
        os.unlink(name)
    trace = recorder.finish()
    if len(numbers) > 1:
        raise Skip("the file system did not reuse the number")

    expected = [[here("first")], [here("second")], [here("third")]]
    equal(paths_by_write(trace), expected)
    # These come before the new file has any name.
    equal([list(trace.inode(event.fields["dev"], event.fields["ino"],
                            event.time).paths)
           for event in trace.select("ext4_allocate_inode")], expected)


def test_mapped_files_are_named_and_the_rest_counted():
    write("mapped", "x" * 4096)
    write("forgotten", "x")
    with open("mapped", "r+b") as file:
        memory = mmap.mmap(file.fileno(), 0)
    # The mapping keeps a descriptor of its own, which would name the file too.
    for fd in os.listdir("/proc/self/fd"):
        if os.path.realpath(f"/proc/self/fd/{fd}") == here("mapped"):
            os.dup2(0, int(fd))

    trace = record("-e writeback_single_inode -- sync")
    memory.close()

    def paths(name):
        info = os.stat(name)
        return list(trace.inode(info.st_dev, info.st_ino, 2**63).paths)
    equal((paths("mapped"), paths("forgotten")), ([here("mapped")], []))
    equal(trace.summary["unresolved_inodes"],
          sum(not entry.paths for each in trace.payloads("inode_file_map")
              for entry in each.entries))


def mount_overlay():
    sh("mkdir lower upper work; echo low >lower/copied")
    mount("-t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work",
          "overlay")


def test_overlays_and_mount_namespaces():
    mount_overlay()
    sh("modprobe loop; truncate -s 8M image; mkfs.ext4 -q image; mkdir hidden")
    trace = record(WRITES + " -- unshare -m sh -c 'echo x >overlay/made; "
                   "mount -o loop image hidden; echo x >hidden/file; "
                   "sleep 0.3'")

    written = paths_by_write(trace)
    assert here("overlay/made") in written[0], written
    assert [here("hidden/file")] in written, written


@slow
def test_fsync_on_every_file_system():
    kinds = "ext4", "f2fs", "xfs", "btrfs"
    for kind in kinds:
        make_filesystem(kind, kind)
    mount_overlay()
    folders = *kinds, "overlay"

    recorder = Recorder()
    for folder in folders:
        with open(f"{folder}/file", "wb", 0) as file:
            file.write(b"x")
            os.fsync(file)
            os.fdatasync(file)
    with open("/dev/null") as file:
        equal(subprocess.call(["sync", file.name], stderr=subprocess.DEVNULL),
              1)
    trace = recorder.finish()

    mine = [each for each in trace.slices("f")
            if each.track == "fsync" and each.notes["tid"] == os.getpid()]
    equal([(each.name, each.notes["result"], each.notes["latency_ns"])
           for each in mine],
          [(f"{call} {here(folder)}/file", 0, each.end - each.start)
           for (folder, call), each in zip(
               [(folder, call) for folder in folders
                for call in ("fsync", "fdatasync")], mine, strict=True)])
    failed, = trace.slices("fsync /dev/null")
    equal((failed.notes["result"], failed.notes["comm"]), (-22, "sync"))
    trace.ask_importer("fsync", on_their_thread=f"""
        (select count(*) from thread_slices where tid = {os.getpid()}
         and category = 'fsync' and dur > 0
         and extract_arg(arg_set_id, 'debug.result') = 0) = 10""")


def test_block_requests_name_their_submitter():
    sh("modprobe loop; truncate -s 8M image")
    device = sh("losetup -f --show image")
    defer(sh, f"losetup -d {device}")
    name = os.path.basename(device)

    trace = record(
        f"-- sh -c 'dd if=/dev/zero of={device} bs=8k count=5 seek=3 "
        "oflag=direct conv=fsync status=none; truncate -s 0 image; "
        f"chattr +i image; ! dd if=/dev/zero of={device} bs=4k count=1 "
        "oflag=direct 2>&-; chattr -i image'")
    writes = trace.slices(f"write {name}")
    dd = writes[0].notes["tid"]

    equal([(each.notes["sector"], each.notes["bytes"], each.notes["comm"],
            each.notes["tid"], each.notes["result"]) for each in writes[:5]],
          [(48 + 16 * i, 8192, "dd", dd, 0) for i in range(5)])
    equal(trace.slices(f"flush {name}")[0].notes["tid"], dd)

    def times(event_name):
        return [event.time for event in trace.select(
            event_name, dev=os.stat(device).st_rdev, nr_sector=16)]
    equal([(each.start + each.notes["queue_ns"], each.notes["device_ns"],
            each.end) for each in writes[:5]],
          [(issued, done - issued, done) for issued, done in
           zip(times("block_rq_issue"), times("block_rq_complete"))])
    equal([each.notes["result"] for each in writes[5:]],
          [event.fields["error"] for event in trace.select(
              "block_rq_complete", dev=os.stat(device).st_rdev, nr_sector=8)])
    trace.ask_importer("block", named=f"""
        (select count(*) from slice where name = 'write {name}' and dur > 0
         and extract_arg(arg_set_id, 'debug.bytes') = 8192) = 5""")


def test_slices_and_names_recover_from_a_loss():
    recorder = Recorder(f"-b 32K -e @default {WRITES}")
    with open("kept", "wb", 0) as kept:
        with recorder.frozen():
            long_name = "n" * 200
            write(long_name, "")
            for _ in range(6000):
                os.close(os.open(long_name, os.O_RDONLY))
        sh("sleep 1.2")
        kept.write(b"x")
        os.fsync(kept)
    trace = recorder.finish()

    assert trace.summary["lost"]
    equal(paths_by_write(trace, os.getpid()), [[here("kept")]])
    assert trace.slices(f"fsync {here('kept')}")[0].end


main()
