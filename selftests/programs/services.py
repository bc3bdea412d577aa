#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Records servers with a planted cause, and healthy. This takes one CPU."""

import contextlib
import os
import shutil
import subprocess

from harness import equal, sh, spawn, wait_until, write
from rehearsal import rehearse
from stage import (ACTORS, PREPARED, install, main, mount_disk, record,
                   record_service, serve)

SLOW_DISK_US = 20000
FAST_DISK_US = 20


def start_redis(options=""):
    rehearse("redis-server --version")
    serve("redis", f"redis-server --bind 127.0.0.1 --save '' {options}", 6379)
    rehearse("redis-cli set key value")


def test_redis_command():
    start_redis("--enable-debug-command yes")
    sh("redis-cli debug populate 200000 order")
    record_service("redis-command", "redis",
                   "redis-cli keys '*r*9*9*9*9*9'")
    record_service("redis-command-healthy", "redis",
                   "redis-cli -r 20 get order:99999")


def test_redis_fsync():
    disk = mount_disk("redis", SLOW_DISK_US)
    start_redis(f"--dir {disk} --appendonly yes --appendfsync always")
    client = "redis-cli -r 20 set key value"
    record_service("redis-fsync", "redis", client)
    # It still syncs, but in a thread that no client waits for.
    sh("redis-cli config set appendfsync everysec")
    record_service("redis-fsync-healthy", "redis", client)


POSTGRES = "/usr/lib/postgresql/15/bin"
PSQL = f"{POSTGRES}/psql -XqAt -v ON_ERROR_STOP=1 -h 127.0.0.1 -U postgres"
UPDATE = "-c 'update stock set count = count - 1'"


def start_postgres(disk_us):
    disk = mount_disk("wal", disk_us)
    sh(f"tar -xf {PREPARED}/postgres.tar; mv data/pg_wal {disk}; "
       f"ln -s {disk}/pg_wal data; sync -f {disk}")
    rehearse(f"{POSTGRES}/postgres --version")
    serve("postgres", "setpriv --reuid postgres --regid postgres "
          f"--clear-groups {POSTGRES}/postgres -D data -k '' -h 127.0.0.1 "
          "-c shared_buffers=8MB -c log_min_messages=panic", 5432)
    wait_until(lambda: not os.system(f"{PSQL} -c '' 2>/dev/null"), 3600)
    rehearse(f"{PSQL} {UPDATE}")


@contextlib.contextmanager
def row_held():
    """By a transaction that began before the recording, and dawdles."""
    holder = spawn(f"{PSQL} -c begin {UPDATE} "
                   "-c '\\echo held' -c 'select pg_sleep(4)' -c commit",
                   stdout=subprocess.PIPE)
    equal(holder.stdout.readline(), b"held\n")
    yield
    equal(holder.wait(), 0)


def test_postgres_lock():
    start_postgres(FAST_DISK_US)
    record_service("postgres-lock", "postgres", f"{PSQL} {UPDATE}", row_held)
    record_service("postgres-lock-healthy", "postgres", f"{PSQL} {UPDATE}")


def test_postgres_commit():
    start_postgres(SLOW_DISK_US)
    write("updates", "update stock set count = count - 1;\n" * 20)
    record_service("postgres-commit", "postgres", f"{PSQL} -f updates")
    # The log is still synced, but by a process that no client waits for.
    sh(f"{PSQL} -c 'alter role postgres set synchronous_commit = off'")
    record_service("postgres-commit-healthy", "postgres", f"{PSQL} -f updates")


CURL = "curl -qsSf http://127.0.0.1:8080"


def record_proxy(name, command):
    """Two visitors' fast requests go through it to the same backend."""
    install("backend")
    install("visitor", shutil.which("curl"))
    rehearse("python3 -IS -c 'import socketserver'")
    serve("backend", "backend", 8081)
    serve(name, command, 8080)
    rehearse(f"{CURL}/fast")
    visitors = [spawn(f"visitor -qsSf --fail-early --rate {rate}/s "
                      "http://127.0.0.1:8080/fast?[1-1000000]")
                for rate in (7, 11)]

    record_service(name, name, f"{CURL}/slow")
    record_service(f"{name}-healthy", name, f"{CURL}/fast")
    equal([visitor.poll() for visitor in visitors], [None, None])


def test_nginx():
    install("nginx", f"{PREPARED}/nginx")
    os.makedirs("/var/lib/nginx", exist_ok=True)
    shutil.copy(f"{ACTORS}/nginx.conf", ".")
    rehearse("nginx -v 2>&1")
    record_proxy("nginx", f"nginx -e stderr -c {os.getcwd()}/nginx.conf")


def test_go():
    install("gateway", f"{PREPARED}/gateway")
    record_proxy("go", "env GOMAXPROCS=4 gateway")


def test_dns():
    write("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: dns\n")
    sh("rm -f /etc/resolv.conf; echo nameserver 127.0.0.1 >/etc/resolv.conf")
    install("nameserver")
    serve("nameserver", "nameserver", 53)
    rehearse("getent hosts shop.test.")
    record("dns", "-- getent hosts silent.test.", status=2)
    record("dns-healthy", "-- getent hosts shop.test.")


main()
