#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""--cgroup, by the names that people have for their workloads."""

import collections
import json
import os
import shutil
import subprocess

from asking import report
from harness import (IS_X86, Skip, defer, equal, main, make_cgroup, mount, sh,
                     write)
from recorder import Recorder, causes, record, ringside

CALLS = "-e sys_enter --syscalls getppid"
GETPPID = 110 if IS_X86 else 173
CONTAINER = "3f4e5d6c7b8a" + "0123456789abc" * 4
POD = "0b1c2d3e-4f50-4a6b-8c7d-9e0f1a2b3c4d"


def calls(trace):
    """How many marked calls each thread made."""
    return sorted(collections.Counter(
        event.pid for event in trace.select("sys_enter", id=GETPPID)
        if event.fields["args"][1:3] == [2, 3]).values())


def call_from(folder, count):
    os.makedirs(folder, exist_ok=True)
    sh(f"echo $$ >'{folder}/cgroup.procs'; exec workload syscalls {count}")


def test_templates_pods_globs_and_what_is_yet_to_come():
    root = make_cgroup("test.slice")
    instance = f"{root}/system-postgresql.slice/postgresql@15-main.service"
    os.makedirs(instance)
    names = f"postgresql,{POD},'web-*',later.service"
    recorder = Recorder(f"{CALLS} --cgroup {names}")
    for count, folder in enumerate((
            instance, f"{root}/kubepods-pod{POD.replace('-', '_')}.slice/c",
            f"{root}/web-7.scope", f"{root}/later.service",
            f"{root}/postgres-exporter.service"), 1):
        call_from(folder, count)
    equal(calls(recorder.finish()), [1, 2, 3, 4])
    assert "no cgroup is called 'later.service' yet" in recorder.stderr
    equal(ringside("report --strict --cgroup postgresql").returncode, 0)

    for verb in "record -t 10ms", "report --strict":
        result = ringside(f"{verb} --cgroup postgersql")
        equal(result.returncode, 1)
        assert "did you mean postgresql@15-main.service" in \
            result.stdout + result.stderr, result
    summary = record("-e cpu_idle -t 10ms --cgroup never.service").summary
    equal(causes(summary), {"filter-unmatched"})


def test_a_hierarchy_of_version_1():
    mount("-t cgroup -o freezer none", "v1")
    os.mkdir("v1/batch")
    defer(sh, "find v1/* -type d -delete")
    recorder = Recorder(f"{CALLS} --cgroup /sys/fs/cgroup/freezer/batch")
    call_from("v1/batch/job", 2)
    call_from("v1/other", 3)
    equal(calls(recorder.finish()), [2])
    equal(ringside("report --strict --cgroup batch").returncode, 0)


def make_bundle(script):
    """A root of busybox alone, with the machine's programs bound into it."""
    if not shutil.which("runc"):
        raise Skip("runc is not installed")
    sh("mkdir -p root/bin; cp /bin/busybox root/bin;"
       "root/bin/busybox --install -s root/bin; ln -sf busybox root/bin/sh;"
       "ln -s usr/lib root/lib; ln -s usr/lib64 root/lib64; runc spec")
    for name in "workload", "ringside":
        shutil.copy(shutil.which(name), "root/bin")
    with open("config.json") as file:
        config = json.load(file)
    config["root"] = {"path": "root"}
    config["process"] |= {"terminal": False, "args": ["/bin/sh", "-c", script]}
    config["mounts"] += [{"destination": "/usr", "source": "/usr",
                          "options": ["bind", "ro"]}]
    config["linux"]["cgroupsPath"] = f"/test.slice/libpod-{CONTAINER}.scope"
    make_cgroup("test.slice")
    return config


def run_container(config):
    write("config.json", json.dumps(config))
    result = subprocess.run("runc --root state run --no-pivot test",
                            shell=True, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_real_container_by_its_id():
    config = make_bundle("workload syscalls 5")
    recorder = Recorder(f"{CALLS} -e sched_switch --cgroup {CONTAINER[:12]}")
    sh("workload syscalls 3")
    run_container(config)
    equal(calls(recorder.finish()), [5])
    assert CONTAINER[:12] in [each["name"] for each in report()["workloads"]]


def test_a_pid_means_the_same_inside_a_container():
    config = make_bundle(
        "workload pingpong 1000000000 & echo $! >pid;"
        "ringside record -e sched_switch -t 300ms -p $(cat pid) &&"
        "ringside report --json -p $(cat pid)")
    device = os.stat("/dev/ringside").st_rdev
    node = {"type": "c", "major": os.major(device), "minor": os.minor(device)}
    config["linux"]["devices"] = [node | {"path": "/dev/ringside"}]
    config["linux"]["resources"]["devices"] += [
        node | {"allow": True, "access": "rw"}]
    answer = json.loads(run_container(config))
    equal([each["cmdline"] for each in answer["processes"]],
          ["workload pingpong 1000000000"] * 2)


main()
