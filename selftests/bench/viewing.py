#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""
usage: viewing.py TRACE
Asks "ringside view" for what its page does, and prints the times and the
server's peak memory as JSON. A screen is all that one pan or zoom asks for.
"""

import http.client
import json
import re
import subprocess
import sys
import time
import urllib.parse

LINES, WIDTH, OPEN_PROCESSES = 30, 1400, 3
ZOOMS, PANS, REPEATS = 12, 3, 3


class Server:
    def __init__(self, trace):
        self.process = subprocess.Popen(
            ["ringside", "view", trace], stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, text=True)
        self.url = urllib.parse.urlsplit(self.process.stdout.readline())
        self.connection = http.client.HTTPConnection(self.url.netloc)

    def get(self, route, **parameters):
        self.connection.request("GET", f"{self.url.path}api/{route}?"
                                f"{urllib.parse.urlencode(parameters)}")
        response = self.connection.getresponse()
        body = response.read()
        assert response.status == 200, body
        return body

    def ask(self, route, **parameters):
        return json.loads(self.get(route, **parameters))

    def peak(self):
        with open(f"/proc/{self.process.pid}/status") as status:
            return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])


def timed(function, *arguments):
    start = time.monotonic_ns()
    function(*arguments)
    return time.monotonic_ns() - start


def first_tracks(server, trace):
    """The CPUs, and then the busiest processes with their threads."""
    ids = [each["id"] for each in trace["tracks"]
           if each["kind"] == "cpu_data"]
    for process in sorted(trace["processes"], reverse=True, key=lambda each:
                          each.get("running_ns", 0))[:OPEN_PROCESSES]:
        ids += [process["runs"], *(
            each["id"] for each in server.ask("tracks", ipid=process["ipid"])
            if each["kind"] == "process_thread_data")]
    return ids[:LINES]


def worst_screen(length, draw):
    """Each screen counts at its fastest, since the host is not quiet."""
    return max(min(timed(draw, start, start + span) for _ in range(REPEATS))
               for span in (length >> 2 * zoom for zoom in range(ZOOMS))
               for start in (pan * (length - span) // (PANS - 1)
                             for pan in range(PANS)))


def measure(server, started):
    while not server.ask("status")["ready"]:
        time.sleep(0.005)
    load = time.monotonic_ns() - started
    trace = server.ask("trace")
    length, ids = trace["duration_ns"], first_tracks(server, trace)

    def rows(start, end):
        for id in ids:
            server.get("rows", track=id, start=start, end=end, width=WIDTH,
                       drawn=1)

    busiest = server.ask("report")["processes"][0]["threads"][0]
    about = dict(itid=busiest["itid"])
    on_path = [trace["threads"][itid][3] for itid in
               server.ask("explain", **about)["threads"]][:LINES]

    def path(start, end):
        server.get("path", **about, **{"from": start}, to=end, width=WIDTH)
        for id in on_path:
            server.get("rows", track=id, start=start, end=end, width=WIDTH,
                       drawn=1)

    server.ask("search", text="1")
    return dict(load_ns=load, screen_ns=worst_screen(length, rows),
                path_ns=worst_screen(length, path), lines=len(ids),
                server_bytes=server.peak())


def main():
    started = time.monotonic_ns()
    server = Server(sys.argv[1])
    try:
        print(json.dumps(measure(server, started)))
    finally:
        server.process.terminate()


main()
