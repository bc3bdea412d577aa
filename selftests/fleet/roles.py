#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What each guest of fleet.py does. Its argument names one function."""

import http.server
import os
import socket
import socketserver
import sys
import threading
import time

from harness import TESTS, sh, spawn, wait_until, write
from perfetto import (Daemon, Session, ftrace, program, source,
                      start_producer)

RELAY_PORT = "10.0.0.1:20001"


def join(name, address):
    socket.sethostname(name)
    sh("modprobe virtio_net; ip link set eth0 address "
       f"02:00:00:00:00:{address.split('.')[-1]:>02} up; "
       f"ip address add {address}/24 dev eth0")


def wait_for_the_host():
    wait_until(lambda: os.path.exists("/out/done"), 600)


def scraped():
    join("scraped", "10.0.2.15")
    write("/sys/fs/cgroup/cgroup.subtree_control", "+cpu")
    cgroup = b'/sys/fs/cgroup/api "\\\xff'
    os.mkdir(cgroup)
    write(cgroup + b"/cpu.max", "20000 100000")
    write(cgroup + b"/cgroup.procs", spawn("sh -c 'while :; do :; done'").pid)
    spawn("ringside top --metrics 0.0.0.0:9477")
    wait_for_the_host()


class Slow(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(3 * (self.path == "/slow"))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def server():
    join("back", "10.0.0.2")
    wait_until(lambda: not os.system(
        f"bash -c ': >/dev/tcp/{RELAY_PORT.replace(':', '/')}' 2>&-"), 120)
    os.environ.update(PERFETTO_PRODUCER_SOCK_NAME="/tmp/producers",
                      PERFETTO_RELAY_SOCK_NAME=RELAY_PORT)
    Daemon(os.environ["TRACED_RELAY"], "relay.log")
    wait_until(lambda: os.path.exists("/tmp/producers"))
    start_producer()
    threading.Thread(target=socketserver.ThreadingTCPServer(
        ("", 8000), Slow).serve_forever, daemon=True).start()
    wait_for_the_host()


def client():
    join("front", "10.0.0.1")
    # 10.0.0.9 is the server too, by an address that it does not know of.
    sh("""ip neighbour add 10.0.0.9 lladdr 02:00:00:00:00:02 dev eth0
        tc qdisc add dev eth0 clsact
        tc filter add dev eth0 egress u32 match ip dst 10.0.0.9 \
            action nat ingress 10.0.0.9 10.0.0.2
        tc filter add dev eth0 ingress u32 match ip dport 9999 0xffff \
            action nat egress 10.0.0.2 10.0.0.9""")
    os.environ.update(
        PERFETTO_PRODUCER_SOCK_NAME=f"/tmp/producers,{RELAY_PORT}",
        PERFETTO_CONSUMER_SOCK_NAME="/tmp/consumers")
    Daemon(program("traced") + " --enable-relay-endpoint",
           "traced.log").wait_for("Started traced")
    producer = start_producer("--socket /tmp/producers")
    wait_until(lambda: not os.system("curl -s 10.0.0.2:8000"), 120)

    session = Session(
        producer, "buffers { size_kb: 32768 } trace_all_machines: true\n" +
        ftrace("sched/sched_switch sched/sched_waking task/task_newtask "
               "task/task_rename") + source("process_stats"))
    sh("sleep 8; curl -s 10.0.0.2:8000/slow; "
       "curl -s --local-port 9999 10.0.0.9:8000/slow; sleep 1")
    session.finish()


os.chdir("/out")
sh(f"{TESTS}/lib/module.sh")
globals()[sys.argv[1]]()
