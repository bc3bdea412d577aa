#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Starts the guests, which play their parts from roles.py, and judges them."""

import json
import os
import shlex
import signal
import socket
import subprocess
import urllib.parse
import urllib.request

from asking import ask, query, report
from harness import (TESTS, Skip, defer, equal, main, spawn, wait_until,
                     write)
from pftrace import ask_importer

OUT = os.environ["FLEET_OUT"]


def boot(role, network):
    names = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "RINGSIDE_BUILD",
             "RINGSIDE_TESTS", "RINGSIDE_PEERS", "TRACED_RELAY")
    command = shlex.join(
        ["env", *(f"{name}={os.environ.get(name, '')}" for name in names),
         f"{TESTS}/../fleet/roles.py", role])
    guest = subprocess.Popen(
        [f"{TESTS}/../vm/run.sh", os.environ["GUEST"], f"{OUT}/{role}",
         command], cwd=TESTS, start_new_session=True,
        # Perfetto builds its programs for AVX2 by default.
        env=dict(os.environ, NETWORK=network, CPUS="2", MEMORY="1G",
                 MODEL="max"))
    defer(lambda: guest.poll() is None and os.killpg(guest.pid,
                                                     signal.SIGTERM))
    return guest


def finish(role, guest):
    write(f"{OUT}/{role}/done", "")
    equal(guest.wait(120), 0)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def fetch(url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(url, timeout=10) as reply:
            return reply.read()
    except OSError:
        return b""


def test_prometheus_finds_a_planted_cause():
    target, own = (f"127.0.0.1:{free_port()}" for _ in range(2))
    guest = boot("scraped", f"user,restrict=on,hostfwd=tcp:{target}-:9477")
    write("prometheus.yml", json.dumps(dict(scrape_configs=[dict(
        job_name="guest", scrape_interval="1s",
        static_configs=[dict(targets=[target])])])))
    spawn(f"prometheus --config.file prometheus.yml --storage.tsdb.path data "
          f"--web.listen-address {own} --log.level error")

    def answer(question):
        assert guest.poll() is None, "the guest has ended"
        reply = fetch(f"http://{own}/api/v1/query?query=" +
                      urllib.parse.quote(question))
        return json.loads(reply)["data"]["result"] if reply else []

    wait_until(lambda: answer('increase(ringside_wait_seconds_count{cgroup='
                              '~"/api.*"}[30s]) > 100'), 300)
    worst, = answer('topk(1, histogram_quantile(0.5, rate('
                    'ringside_wait_seconds_bucket{cgroup!="/"}[30s])) > 0)')
    equal(worst["metric"]["cause"], "throttled")
    equal(worst["metric"]["cgroup"], '/api "\\\ufffd')
    assert 0.03 <= float(worst["value"][1]) <= 0.1, worst
    subprocess.run(["promtool", "check", "metrics"], check=True,
                   input=fetch(f"http://{target}/metrics") or b"nothing")
    finish("scraped", guest)


def test_two_guests_through_the_relay():
    if not os.environ.get("TRACED_RELAY"):
        raise Skip("TRACED_RELAY is not set")

    ends = [f"127.0.0.1:{free_port()}" for _ in range(2)]
    wire = "socket,localaddr={},udp={}".format
    server = boot("server", wire(*ends))
    equal(boot("client", wire(*ends[::-1])).wait(600), 0)
    finish("server", server)
    path = f"{OUT}/client/trace.pftrace"

    direct, translated = (
        report(f"--machine front --pid {pid}", path) for pid, in query(
            "select pid from process join thread using (upid) where "
            "thread.name = 'curl' group by upid order by process.start_ts",
            path))
    first = direct["findings"][0]
    equal((first["kind"], first["culprit"]["machine"]), ("sleep", "back"))
    assert "tcp 10.0.0.2:8000" in first["text"], first["text"]
    equal(translated["findings"][0]["kind"], "network")
    assert "back" not in json.dumps(translated["subject"]), translated

    ask(f"cut {path} --machine back -o back.pftrace")
    equal(report("--strict", "back.pftrace")["machine"], "back")
    (runs, last), = query("select count(*), max(ts) from sched join thread "
                          "using (utid) where machine_id and dur > 0", path)
    ask_importer(path, "relay", clean=False, same=f"""select count(*) = {runs}
        and abs(max(ts) - {last}) < 2 from sched join thread using (utid)
        where machine_id and dur > 0""")


main(needs_module=False)
