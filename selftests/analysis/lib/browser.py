# SPDX-License-Identifier: GPL-2.0-only
"""The timeline's page in Chromium, as a person sees and uses it."""

import http.client
import os
import shutil
import subprocess
import urllib.parse

from asking import TRACE, tracks
from harness import Skip, defer, equal, spawn, wait_until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from traces import MS

LAPTOP = 1366, 660
PATIENCE = 30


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


def start_browser():
    if not shutil.which("chromedriver"):
        raise Skip("this needs chromium and chromium-driver")

    options = webdriver.ChromeOptions()
    for option in ("headless disable-gpu disable-quic no-first-run "
                   "disable-background-networking disable-sync "
                   "disable-component-update window-size=1500,1100 " +
                   "no-sandbox" * (os.geteuid() == 0)).split():
        options.add_argument("--" + option)
    return webdriver.Chrome(
        service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, url, size=(1400, 900), path=TRACE):
        self.browser, self.path, self.tracks = start_browser(), path, None
        defer(self.browser.quit)
        self.browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            dict(width=size[0], height=size[1], deviceScaleFactor=1,
                 mobile=False))
        self.browser.get(url)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        """The first that is shown, and holds the text."""
        return wait_until(lambda: self.run(
            "return [...document.querySelectorAll(arguments[0])].find(each =>"
            "each.offsetWidth && each.innerText?.includes(arguments[1]))",
            selector, text), PATIENCE)

    def click(self, selector, text=""):
        self.settle()
        self.find(selector, text).click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.settle()
            webdriver.ActionChains(self.browser, 0).send_keys(key).perform()
        self.settle()

    def text(self, selector):
        return self.run("const it = document.querySelector(arguments[0]);"
                        "return it.offsetWidth ? it.innerText : ''", selector)

    def shows(self, selector, *texts):
        try:
            wait_until(lambda: all(text in self.text(selector)
                                   for text in texts), PATIENCE)
        except AssertionError:
            raise AssertionError(
                f"{texts} is not in {self.text(selector)!r}") from None

    def settle(self):
        """Until nothing that is shown has been waiting for three frames."""
        self.browser.execute_async_script("""
            const done = arguments[0];
            let calm = 0;
            (function look() {
              const isBusy = [...document.querySelectorAll(
                '#loading, [aria-busy=true]')].some(each => each.offsetWidth);
              calm = isBusy || document.body.dataset.requests > 0 ?
                0 : calm + 1;
              calm > 3 ? done() : requestAnimationFrame(look);
            })();""")

    def window(self):
        """In milliseconds, once all is drawn."""
        self.settle()
        return [float(self.find("#window").get_attribute(f"data-{end}")) / MS
                for end in ("start", "end")]

    def labels(self):
        self.settle()
        return self.run("return [...document.querySelectorAll('.label')]"
                        ".map(each => each.title.trim())")

    def point(self, ms, lane=0, **keys):
        """From the canvas's corner: that time, on the track with such keys."""
        start, end = self.window()
        self.tracks = self.tracks or tracks(self.path)
        id, = [each["id"] for each in self.tracks
               if keys.items() <= each.items()]
        canvas = self.find("#canvas").rect
        return (round((ms - start) / (end - start) * canvas["width"]),
                round(self.find(f'[data-track="{id}"]').rect["y"] + 11 +
                      19 * lane - canvas["y"]))

    def at(self, point):
        canvas = self.find("#canvas")
        actions = webdriver.ActionChains(self.browser, 0)
        return actions.move_to_element_with_offset(
            canvas, point[0] - canvas.rect["width"] // 2,
            point[1] - canvas.rect["height"] // 2)

    def colour(self, point, below=7):
        """Below any text, and with its opacity last."""
        return "#%02x%02x%02x%02x" % tuple(self.run(
            "return [...document.getElementById('canvas').getContext('2d')"
            ".getImageData(...arguments, 1, 1).data]", point[0],
            point[1] + below))

    def is_marked(self):
        """Whether the selection's outline is drawn on a row in sight."""
        self.settle()
        return self.run("""
            const canvas = document.getElementById('canvas');
            const row = document.querySelector('.label[aria-selected=true]');
            if (!row) return false;
            const top = row.getBoundingClientRect().top -
              canvas.getBoundingClientRect().top;
            const { data } = canvas.getContext('2d').getImageData(
              0, Math.max(top, 0), canvas.width, row.offsetHeight);
            const ink = new Uint32Array(
              Uint8Array.of(0x1f, 0x27, 0x33, 255).buffer);
            let run = 0;
            return new Uint32Array(data.buffer).some(pixel =>
              (run = pixel === ink[0] ? run + 1 : 0) >= 6);""")

    def finish(self, name, has_failures=False):
        self.settle()
        equal([line for line in self.browser.get_log("browser")
               if line["level"] == "SEVERE" and not (
                   has_failures and line["source"] == "network")], [])
        equal(self.text("#problem"), "")
        self.browser.save_screenshot(
            f"{os.environ.get('SCREENSHOTS', '.')}/{name}.png")
