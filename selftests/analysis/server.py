#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The timeline's server, through its routes."""

import collections
import ctypes
import http.client
import json
import os
import random
import signal
import socket
import stat
import subprocess
import urllib.parse

from asking import ask, query, tracks
from browser import get, serve
from harness import Skip, defer, equal, main, read, slow, wait_until
from scenes import slow_fsync
from story import Story, random_story
from traces import CLEARED, MS, inode, process, sample, save, stacks

ENDLESS = ("with recursive n(i) as (select 1 union all select i + 1 from n) "
           "select count(*) from n")


def ready():
    server, url = serve()
    wait_until(lambda: api(url, "status")["ready"])
    return server, url


def api(url, route, **parameters):
    status, body = get(f"{url}api/{route}?"
                       f"{urllib.parse.urlencode(parameters)}")
    equal((route, status), (route, 200))
    return json.loads(body)


def test_only_its_own_address_is_served():
    save(*slow_fsync())
    server, url = ready()
    parts = urllib.parse.urlsplit(url)
    listening = f"0100007F:{parts.port:04X} 00000000:0000 0A"
    assert listening in read("/proc/net/tcp")
    assert parts.path not in serve()[1]

    for host in parts.netloc, "localhost:1234":
        equal(get(url, host=host)[0], 200)
    for host in "example.test", "localhost.example.test", "127.0.0.1.test:80":
        equal(get(url, host=host)[0], 403)
    for path in "/", "/api/trace", parts.path[:-2] + "/", "/x" + parts.path:
        equal(get(url, path)[0], 403)
    for route, status in (("../../etc/passwd", 404), ("api/none", 404),
                          ("api/rows", 400), ("api/rows?track=999", 400),
                          ("api/rows?track=1&width=x", 400),
                          ("api/report?start=2&end=1", 400),
                          ("api/search?text=%zz", 400), ("api/explain", 400),
                          ("api/locate?kind=x", 400), ("api/diff", 400),
                          ("api/flame?weight=cpu&focus=1,x", 400)):
        equal((route, get(url + route)[0]), (route, status))
    assert get(url, method="POST")[0] >= 400

    cpu, = [each for each in tracks() if each["kind"] == "cpu_data"]
    equal(get(f"{url}api/rows?track={cpu['id']}&width=3"),
          (200, ask("rows cpu_data --width 3")))

    taken, _ = serve(f"--port {parts.port}")
    assert taken.wait() == 1 and "in use" in taken.stderr.read()
    missing, nothing = serve("missing")
    equal((missing.wait(), nothing), (1, ""))
    server.send_signal(signal.SIGINT)
    equal(server.wait(), 0)


def test_replies_are_not_held_back_for_an_ack():
    save(*slow_fsync())
    server, url = ready()
    connection = http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc)
    defer(connection.close)
    connection.request("GET", "/")
    connection.getresponse().read()

    options = set()
    for fd in os.listdir(f"/proc/{server.pid}/fd"):
        theirs = borrow(server.pid, int(fd))
        if theirs and theirs.family == socket.AF_INET:
            options.add(theirs.getsockopt(socket.IPPROTO_TCP,
                                          socket.TCP_NODELAY))
    equal(options, {1})


def borrow(pid, fd):
    """A copy of another process's socket, or None."""
    PIDFD_GETFD = 438
    pidfd = os.pidfd_open(pid)
    copy = ctypes.CDLL(None).syscall(PIDFD_GETFD, pidfd, fd, 0)
    os.close(pidfd)
    if copy < 0 or not stat.S_ISSOCK(os.fstat(copy).st_mode):
        return None
    theirs = socket.socket(fileno=copy)
    defer(theirs.close)
    return theirs


@slow
def test_it_starts_where_the_only_other_address_is_ipv6():
    save(*slow_fsync())
    if subprocess.call("unshare -rn ip address add fd00::1/64 dev lo",
                       shell=True):
        raise Skip("this needs a network namespace with IPv6")
    output = subprocess.check_output(["unshare", "-rn", "sh", "-c", """
        ip link set lo up; ip address add fd00::1/64 dev lo
        mkfifo out; ringside view >out & head -1 out; kill $!"""], text=True)
    assert output.startswith("http://127.0.0.1:"), output


def test_an_endless_query_holds_up_nothing_and_is_given_up():
    save(*slow_fsync())
    server, url = ready()
    parts = urllib.parse.urlsplit(url)
    for leaves in True, False:
        endless = http.client.HTTPConnection(parts.netloc)
        defer(endless.close)
        endless.request("GET", f"{parts.path}api/sql?text="
                        f"{urllib.parse.quote(ENDLESS)}")
        assert api(url, "report")["findings"] and api(url, "trace")["tracks"]
        if leaves:
            endless.close()
            equal(api(url, "sql", text="select 9007199254740993")["rows"],
                  [dict(place=None, cells=["9007199254740993"])])
    server.send_signal(signal.SIGINT)
    equal(server.wait(), 0)


def test_a_query_from_the_page_touches_no_file():
    save(*slow_fsync())
    url = ready()[1]
    for text in ("attach 'x' as x", "vacuum into 'x'",
                 "select load_extension('x')", "select * from ftrace_event"):
        assert "error" in api(url, "sql", text=text), text
    assert not os.path.exists("x")


def test_a_path_covers_its_stretch_and_is_thinned_by_pixels():
    for seed in range(3):
        random_story(seed).save()
        url = ready()[1]
        about = dict(start=100 * MS, end=900 * MS, itid=next(
            each["itid"] for each in tracks() if each.get("tid") == 10))
        trail = api(url, "explain", **about)
        equal((trail["whole_ns"], trail["threads"][0]),
              (800 * MS, about["itid"]))

        legs = api(url, "path", **about, to=1000 * MS, width=8000)
        assert all(a[0] + a[1] <= b[0] for a, b in zip(legs, legs[1:]))
        assert 800 * MS - sum(leg[1] for leg in legs) < MS
        few = api(url, "path", **about, to=1000 * MS, width=4)
        assert len(few) <= 5 * (len(trail["threads"]) + 1) < len(legs)


def test_io_that_a_timer_ends_is_no_try_of_the_next_wait():
    story = Story(100)
    story.command(10, "db")
    story.process(20, "jbd2")
    wal = inode("file", 7, "/wal")
    story.wait(10, 10, 30, "fsync", wal, ending="timer",
               function="folio_wait_bit")
    story.wait(20, 1, 31, None, by=10)
    story.wait(10, 31, 70, "fsync", wal, by=20,
               function="jbd2_log_wait_commit")
    story.exit(100, 10)
    story.save()
    equal(query("select tid, dur / 1000000 from critical_path join thread "
                "using (utid) where kind = 'disk'"), [(10, 20)])


def profile(count, depth):
    """Two thirds of its samples are in stacks that are each seen once."""
    choose = random.Random(1)
    paths = [";".join(["main", *(f"f{choose.randrange(30)}"
                                 for _ in range(depth))])
             for _ in range(count)]
    save(process(10, "wide"), process(20, "narrow"),
         dict(CLEARED, interned_data=stacks(*paths, "main;spin")),
         *(sample(i, 10, i + 1) for i in range(count)),
         *(sample(i, 20, count + 1) for i in range(count // 2)))


def check_flame(url, folded, focus=(), names=()):
    """Returns the ids of its deepest frame."""
    flame = api(url, "flame", weight="cpu", focus=",".join(map(str, focus)))
    frames, ways, below = flame["frames"], [], collections.Counter()
    equal(flame["total"], folded[()])
    assert len(frames) <= 8000
    for at, frame in enumerate(frames):
        ids, path = ways[frame["parent"]] if at else (focus, names)
        ways.append(((*ids, frame["id"]), (*path, frame["name"])) if at else
                    (ids, path))
        equal(frame["weight"], folded[ways[-1][1]])
        below[frame["parent"]] += frame["weight"] if at else 0
    for at, frame in enumerate(frames):
        equal(frame["weight"],
              frame["self"] + frame.get("folded", 0) + below[at])
    return ways[-1]


def check_totals(count, depth):
    profile(count, depth)
    folded = collections.Counter()
    for line in ask("report --folded").decode().splitlines():
        path, weight = line.rsplit(" ", 1)
        names = tuple(path.split(";"))
        for length in range(len(names) + 1):
            folded[names[:length]] += int(weight)
    url = ready()[1]
    check_flame(url, folded, *check_flame(url, folded))
    return url, folded


def test_the_flame_graph_has_the_folded_totals():
    url, folded = check_totals(3000, 5)
    found = api(url, "flame", weight="cpu", match="SPIN")
    spin, = [each for each in found["frames"] if each.get("matches")]
    equal(found["matched"], 1500)
    equal([(each["name"], each["weight"]) for each in api(
        url, "flame", weight="cpu", callee=spin["id"])["frames"]],
        [("spin", 1500), ("main", 1500), ("narrow", 1500)])


@slow
def test_the_flame_graph_of_many_stacks():
    check_totals(30000, 12)


main(needs_module=False)
