#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Lockdown, which only a reboot lifts. So these run in order, in one guest."""

import errno
import os
import subprocess

from harness import TESTS, defer, equal, main, sh, wait_until, write
from installed import (AS_NOBODY, doctor, empty_modules, fails, install, run,
                       statuses)
from pftrace import Trace
from recorder import Recorder, recordings
from ynl.lib import NlError, YnlFamily

LOCKED = "locked down for confidentiality"


def lock_down(level):
    sh("mountpoint -q /sys/kernel/security || "
       "mount -t securityfs security /sys/kernel/security")
    write("/sys/kernel/security/lockdown", level)


def open_device():
    fd = os.open("/dev/ringside", os.O_RDWR)
    defer(os.close, fd)
    return {"fd": fd}


def refused(send, command, attributes):
    try:
        send(command, attributes)
    except NlError as error:
        equal(error.nl_msg.error, -errno.EPERM)
        assert LOCKED in error.nl_msg.extack["msg"], error.nl_msg.extack
    else:
        assert False, f"{command} was accepted"


def test_integrity_allows_recording():
    empty_modules()
    lock_down("integrity")
    result = run("record -e @default,@fs --profile -t 100ms")
    equal((result.returncode, "warning" in result.stderr), (0, False))
    assert Trace("ringside.pftrace").select("sched_switch")
    equal(doctor(), {})


def test_confidentiality_raised_under_recordings():
    family = YnlFamily(f"{TESTS}/../../kmod/uapi/ringside.yaml", schema="")
    polling = Recorder()
    sh("ringside record -e sched_switch -o /dev/null --name quiet "
       "--background 2>/dev/null")
    device = open_device()
    config = {"ring-abi": family.do("version", device)["ring-abi"],
              "ring-size": 1}
    family.do("configure", device | config)

    lock_down("confidentiality")
    refused(family.do, "start", device)
    refused(family.do, "configure", open_device() | config)
    for name, operation in family.ops.items():
        if "dump" in operation and name != "status":
            refused(family.dump, name, device)

    # The one that needs a dump ends, with a whole file. The other can be told.
    assert LOCKED in polling.process.communicate(timeout=60)[1]
    equal(polling.process.returncode, 1)
    assert Trace("ringside.pftrace").select("sched_switch")
    subprocess.run("ringside stop quiet", shell=True, capture_output=True)
    wait_until(lambda: [each["state"] for each in recordings()]
               == ["starting"])


def test_confidentiality_refuses_to_record():
    empty_modules()
    fails("record -e cpu_idle -t 1ms", LOCKED)
    equal(os.listdir(), ["ringside"])
    equal(statuses(doctor()), {"lockdown": "problem"})

    sh("umount /sys/kernel/security")
    equal(statuses(doctor()), {"lockdown": "problem"})


def test_an_unsigned_module_is_named():
    sh("mount -t securityfs security /sys/kernel/security; rmmod ringside")
    empty_modules()
    install()
    for _ in "by lockdown", "by enforcement":
        fails("record", "could not insert")
        for user in "", AS_NOBODY:
            found = doctor(user)
            assert "mokutil --import" in found["unsigned"]["commands"][-2]
        write("/sys/module/module/parameters/sig_enforce", 1)


main()
