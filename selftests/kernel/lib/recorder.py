# SPDX-License-Identifier: GPL-2.0-only
"""The ringside command, driven as a user would."""

import contextlib
import json
import signal
import subprocess
import time

from harness import equal, read, sh, spawn, state, wait_until
from pftrace import Trace


def ringside(arguments, prefix=""):
    return subprocess.run(f"{prefix} ringside {arguments}", shell=True,
                          capture_output=True, text=True, errors="replace",
                          timeout=120)


def status():
    text = subprocess.check_output(["ringside", "status", "--json"])
    return json.loads(text)


def recordings():
    return status()["recordings"]


def causes(answer):
    """Of the omissions in a summary, a status or a report."""
    return {each["cause"] for each in answer["omissions"]}


def wait_until_live(pid, seconds=60):
    def is_live():
        assert state(pid) != "Z", "the recorder has ended"
        return any(each["pid"] == pid and each["state"] == "running"
                   for each in recordings())

    # Emulated CPUs share one thread, so asking would slow the start. But
    # under a flood of events the recorder may never rest.
    patience = time.monotonic() + 3
    wait_until(lambda: state(pid) in "SZ" or time.monotonic() > patience)
    wait_until(is_live, seconds)


def load(path="ringside.pftrace"):
    trace = Trace(path)
    trace.summary = json.loads(read("summary.json"))
    return trace


def record(arguments, prefix=""):
    """A whole recording, which must succeed."""
    result = ringside(f"record --json=summary.json {arguments}", prefix)
    assert result.returncode == 0, result.stderr
    return load()


class Recorder:
    """A recording that is live from its making until finish()."""

    def __init__(self, arguments="", seconds=60):
        self.process = spawn(
            f"ringside record --json=summary.json {arguments}",
            stderr=subprocess.PIPE, text=True)
        wait_until_live(self.process.pid, seconds)

    def tids(self):
        """Its own and its helpers', whose events it leaves out."""
        tasks = map(str.split, sh("ps -eLo tid=,comm=").splitlines())
        return {int(task[0]) for task in tasks
                if task[1].startswith("ringside")}

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: state(self.process.pid) == "T")
        yield
        self.process.send_signal(signal.SIGCONT)

    def end(self, status=0):
        self.process.send_signal(signal.SIGINT)
        self.stderr = self.process.communicate(timeout=120)[1]
        equal((self.process.returncode, self.stderr), (status, self.stderr))
        return json.loads(read("summary.json"))

    def finish(self, status=0):
        self.end(status)
        return load()
