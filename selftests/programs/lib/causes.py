# SPDX-License-Identifier: GPL-2.0-only
"""What the first finding must say of each scene's trace."""

import functools
import glob
import os

from asking import ask, report
from harness import equal
from pftrace import Trace

MS = 1000000
BYSTANDERS = {"ringside", "ringside-file", "signal-witness", "visitor"}


def blames(finding, kind, culprit, share=0):
    equal((finding["kind"], finding["alarm"]), (kind, True))
    equal((finding["culprit"] or {}).get("process"), culprit)
    assert finding["share"] >= share


def chain_ends(finding, *links):
    """It begins at the subject, which depends on how it was recorded."""
    chain = [f"{link['process']}: {link['kind']}" for link in finding["chain"]]
    equal(chain[-len(links):], list(links))


def names(finding, *words):
    assert all(word in finding["text"] for word in words), words


def redis_command(finding, trace):
    blames(finding, "running", "redis-server", 0.8)
    chain_ends(finding, "redis-server: running")


def redis_fsync(finding, trace):
    blames(finding, "fsync", "redis-server", 0.9)
    names(finding, "appendonly.aof", "nullb0")


def postgres_lock(finding, trace):
    """The holder's is the one session that began before the recording."""
    born = {event.fields["pid"] for event in trace.select("task_newtask")}
    holder, = [pid for pid, process in trace.processes().items()
               if "127.0.0.1(" in " ".join(process.cmdline)
               and pid not in born]
    blames(finding, "sleep", "postgres", 0.9)
    equal(finding["culprit"]["pid"], holder)


def postgres_commit(finding, trace):
    blames(finding, "fsync", "postgres", 0.8)
    names(finding, "pg_wal/", "nullb0")
    chain_ends(finding, "postgres: fsync", "postgres: disk")


def slow_backend(proxy):
    def check(finding, trace):
        blames(finding, "sleep", "backend", 0.9)
        names(finding, f"{proxy}[", "backend[", "tcp 127.0.0.1:8081")
        chain_ends(finding, f"{proxy}: socket", "backend: timer")
        assert finding["total_ns"] > 2990 * MS
    return check


def dns(finding, trace):
    blames(finding, "timeout", "getent", 0.99)
    names(finding, "udp 127.0.0.1:53")


def gil(finding, trace):
    blames(finding, "lock", "squares", 0.5)
    names(finding, "GIL")


def make(finding, trace):
    blames(finding, "serial", "xz", 0.6)


def thrash(finding, trace):
    blames(finding, "memory", "table", 0.6)


def oom(finding, trace):
    blames(finding, "oom", "table")
    names(finding, "table[", "/oom")


def deadlock(finding, trace):
    blames(finding, "deadlock", "bank")
    names(finding, "deposit[", "withdraw[")
    equal(len({link["object"] for link in finding["chain"]
               if link["kind"] == "lock"}), 2)


CAUSES = {
    "redis-command": redis_command,
    "redis-fsync": redis_fsync,
    "postgres-lock": postgres_lock,
    "postgres-commit": postgres_commit,
    "nginx": slow_backend("nginx"),
    "go": slow_backend("gateway"),
    "dns": dns,
    "gil": gil,
    "make": make,
    "thrash": thrash,
    "oom": oom,
    "deadlock": deadlock,
}


def judge(name, path):
    findings = report(path=path)["findings"]
    try:
        if "-healthy" in name:
            assert not any(finding["alarm"] for finding in findings)
            return
        first = findings[0]
        assert first["text"] in ask(f"report {path}").decode()
        assert all(link["process"] not in BYSTANDERS
                   for link in first["chain"])
        scene = name.removesuffix("-service").removesuffix("-machine")
        CAUSES[scene](first, Trace(path))
    except Exception as error:
        error.add_note(f"{path} gave: {findings}")
        raise


def tests_of(folder, test=judge):
    """One for each trace, by the names that the harness looks for."""
    paths = sorted(glob.glob(f"{os.path.abspath(folder)}/*.pftrace*"))
    assert paths, f"{folder} has no traces"
    names = [os.path.basename(path).split(".")[0] for path in paths]
    return {"test_" + name.replace("-", "_"):
            functools.partial(test, name, path)
            for name, path in zip(names, paths)}
