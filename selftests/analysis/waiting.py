#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The timeline's page, when an answer is slow, lost, overtaken or bad news."""

import os
import signal

from asking import TRACE
from browser import Page, serve
from harness import defer, equal, main, slow, wait_until
from proxy import Proxy
from scenes import slow_fsync
from traces import save

DB = dict(kind="process_thread_data", tid=10)
BLOCKED, PENDING = "#ef7d80ff", "#c9d6eeff"


def behind_proxy():
    save(*slow_fsync())
    server, url = serve()
    proxy = Proxy(url)
    page = Page(proxy.url + "#panel=report&window=20000000,40000000")
    return server, proxy, page, page.point(30, **DB)


def test_dropped_requests_leave_no_false_holes():
    _, proxy, page, middle = behind_proxy()
    proxy.dropped = "api/rows"
    page.at(middle).send_keys("d").perform()
    page.shows("#status", "does not answer")
    wait_until(lambda: page.colour(middle) == PENDING)

    proxy.dropped = None
    page.settle()
    equal((page.colour(middle), page.text("#status")), (BLOCKED, ""))
    page.finish("dropped", has_failures=True)


def test_the_last_click_wins():
    _, proxy, page, middle = behind_proxy()
    other = page.point(30, kind="process_thread_data", tid=20)
    proxy.hold("time=11000000")
    page.at(middle).click().perform()
    proxy.is_holding.wait()
    page.shows("#status", "Waiting")
    page.at(other).click().perform()
    page.shows("#details", "jbd2 20")
    proxy.release()
    page.settle()
    page.shows("#details", "jbd2 20")

    proxy.hold("api/report")
    page.at(other).send_keys("r").perform()
    wait_until(lambda: page.find("#report").value_of_css_property(
        "opacity") == "0.3")
    proxy.release()
    page.shows("#report", "63 ms on 1 CPU")
    page.finish("overtaken")


@slow
def test_a_suspended_server():
    server, _, page, middle = behind_proxy()
    server.send_signal(signal.SIGSTOP)
    defer(server.send_signal, signal.SIGCONT)
    page.at(middle).click().send_keys("w").perform()
    page.shows("#status", "Waiting")
    server.send_signal(signal.SIGCONT)
    page.shows("#details", "db 10: Blocked")
    page.settle()
    equal((page.colour(middle), page.text("#status")), (BLOCKED, ""))


def test_loading_an_empty_trace_and_a_late_failure():
    os.mkfifo(TRACE)
    page = Page(serve()[1])
    assert page.find("#progress").is_displayed()
    save(*slow_fsync())
    page.shows("#report", "/db/wal")
    equal(page.text("#loading"), "")

    server, url = serve()
    page.browser.get(url)
    page.find("#progress")
    save(b"PERFILE2" + bytes(200))
    page.shows("#loading", "could not be read", "perf")
    assert server.wait() == 1 and "perf" in server.stderr.read()

    save(dict(trusted_packet_sequence_id=1), path="empty")
    page.browser.get(serve("empty")[1])
    page.shows("#loading", "This trace has no events.")


main(needs_module=False)
