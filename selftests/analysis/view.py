#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The timeline's server, and its page in Chromium."""

import http.client
import os
import shutil
import signal
import subprocess
import urllib.parse

from asking import TRACE, ask, tracks
from harness import Skip, defer, equal, main, read, spawn, wait_until
from scenes import slow_fsync
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from traces import MS, START, event, marker, save, track


def serve(path=TRACE):
    server = spawn(f"ringside view {path}", stdout=subprocess.PIPE,
                   stderr=subprocess.PIPE, text=True)
    return server, server.stdout.readline().strip()


def get(url, path=None, host=None, method="GET"):
    parts = urllib.parse.urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=20)
    defer(connection.close)
    connection.request(method, path or url.split(parts.netloc)[1],
                       headers={"Host": host or parts.netloc})
    response = connection.getresponse()
    return response.status, response.read()


def test_only_its_own_address_is_served():
    save(*slow_fsync())
    server, url = serve()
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
                          ("api/search?text=%zz", 400)):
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


class Page:
    def __init__(self, url):
        if not shutil.which("chromedriver"):
            raise Skip("this needs chromium and chromium-driver")

        options = webdriver.ChromeOptions()
        for option in ("headless disable-gpu disable-quic no-first-run "
                       "disable-background-networking disable-sync "
                       "disable-component-update window-size=1400,1000 " +
                       "no-sandbox" * (os.geteuid() == 0)).split():
            options.add_argument("--" + option)
        self.browser = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options)
        defer(self.browser.quit)
        self.browser.get(url)

    def find(self, selector):
        return wait_until(lambda: self.browser.find_elements(
            By.CSS_SELECTOR, selector), 20)[0]

    def text(self, selector):
        return self.browser.execute_script(
            "return document.querySelector(arguments[0]).innerText", selector)

    def shows(self, selector, *texts):
        wait_until(lambda: all(text in self.text(selector) for text in texts),
                   20)

    def window(self):
        """In milliseconds, once all is drawn."""
        self.find('#canvas[aria-busy="false"]')
        return [float(self.find("#window").get_attribute(f"data-{end}")) / MS
                for end in ("start", "end")]

    def point(self, ms, **keys):
        """From the canvas's corner: that time, on the track with such keys."""
        start, end = self.window()
        id, = [each["id"] for each in tracks() if keys.items() <= each.items()]
        canvas = self.find("#canvas").rect
        return (round((ms - start) / (end - start) * canvas["width"]),
                round(self.find(f'[data-track="{id}"]').rect["y"] + 9 -
                      canvas["y"]))

    def at(self, point):
        canvas = self.find("#canvas")
        actions = webdriver.ActionChains(self.browser, 20)
        return actions.move_to_element_with_offset(
            canvas, point[0] - canvas.rect["width"] // 2,
            point[1] - canvas.rect["height"] // 2)

    def colour(self, point):
        """Below any text, and with its opacity last."""
        return "#%02x%02x%02x%02x" % tuple(self.browser.execute_script(
            "return [...document.getElementById('canvas').getContext('2d')"
            ".getImageData(...arguments, 1, 1).data]", point[0], point[1] + 7))

    def finish(self, name):
        equal([line for line in self.browser.get_log("browser")
               if line["level"] == "SEVERE"], [])
        assert not self.find("#problem").is_displayed()
        self.browser.save_screenshot(
            f"{os.environ.get('SCREENSHOTS', '.')}/{name}.png")


DB = dict(kind="process_thread_data", tid=10)


def test_from_the_report_to_the_waker():
    save(*slow_fsync())
    page = Page(serve()[1])
    page.shows("#report", "fsyncs of /db/wal", "up to 72.0 ms",
               "wait_on_buffer")
    equal([page.colour(page.point(ms, **DB)) for ms in (9, 60, 78)],
          ["#3fae74ff", "#e0575bff", "#f2c14eff"])

    page.at(page.point(60, **DB)).click().perform()
    page.shows("#details", "db 10: Blocked", "66 ms", "jbd2_log_wait_commit",
               "/db/wal")
    page.find("#details .link").click()
    page.shows("#details", "jbd2 20: Running", "wait_on_buffer, for 63 ms",
               "an interrupt")

    page.find('[title^="Block requests"]').click()
    page.at(page.point(40, name="vda")).click().perform()
    page.shows("#details", "write vda", "dd 30", "1048576")
    page.finish("details")


def test_moving_searching_and_selecting():
    save(*slow_fsync())
    page = Page(serve()[1])
    middle = page.point(50, **DB)

    page.at(middle).send_keys("ww").perform()
    start, end = page.window()
    assert 58 < end - start < 60 and 49 < (start + end) / 2 < 51
    for keys, direction in ("d", 1), ("aa", -1):
        page.at(middle).send_keys(keys).perform()
        assert (page.window()[0] - start) * direction > 5
    page.at(middle).send_keys("sss").perform()
    equal(page.window(), [0, 100])

    origin = webdriver.common.actions.wheel_input.ScrollOrigin.from_element(
        page.find("#canvas"))
    page.at(middle).scroll_from_origin(origin, 0, -400).perform()
    start, end = wait_until(lambda: page.window()[0] and page.window())
    page.at(middle).click_and_hold().move_by_offset(
        -200, 0).release().perform()
    assert end - start < 50 and page.window()[0] > start + 4

    page.find("#search").send_keys("FSYNC", Keys.ENTER, Keys.ESCAPE)
    page.shows("#found", "1 of 4")
    page.shows("#details", "fsync /db/wal", "72 ms")

    equal(page.window(), [0, 100])
    left, right = page.point(3.5, **DB), page.point(30, **DB)
    page.at(left).key_down(Keys.SHIFT).click_and_hold().move_by_offset(
        right[0] - left[0], 0).release().key_up(Keys.SHIFT).perform()
    page.shows("#range", " ms on 1 CPU,", "db 10", "jbd2 20")
    page.find("#flame-tab").click()
    page.shows("#flame", "5 samples in the selection", "commit", "parse")
    page.finish("flame")


def test_a_snapshot_with_a_loss_and_hostile_names():
    evil = "<img src=x onerror=alert(1)>"
    loss = marker(900 * MS, 10, "I|10|" + evil)
    loss["ftrace_events"].update(
        lost_events=7, previous_bundle_end_timestamp=START + 800 * MS)
    save(*slow_fsync(evil), loss, marker(2000 * MS, 10, "the end"),
         track(9, "Flight recorder"),
         event(950 * MS, 9, "TYPE_INSTANT", "trigger mark", "trigger", tid=10))

    page = Page(serve()[1])
    page.shows("#report", "7 events were lost", evil)
    equal(page.window(), [800, 1000])
    equal([page.colour(page.point(ms, kind="cpu_data"))[-2:]
           for ms in (855, 925)], ["ff", "00"])
    page.at(page.point(855, **DB)).click().perform()
    page.shows("#details", "10: Unknown")
    page.shows("#report", "Unknown")

    page.find("#search").send_keys("onerror", Keys.ENTER)
    page.shows("#found", "1 of 2")
    page.find("#search").send_keys(Keys.ENTER)
    page.shows("#details", evil)
    page.shows("#labels", evil)
    equal(len(page.browser.find_elements(By.TAG_NAME, "img")), 1)
    page.finish("loss")


def test_progress_while_loading():
    os.mkfifo(TRACE)
    page = Page(serve()[1])
    assert page.find("#progress").is_displayed()
    save(*slow_fsync())
    page.shows("#report", "/db/wal")
    assert not page.find("#progress").is_displayed()


main(needs_module=False)
