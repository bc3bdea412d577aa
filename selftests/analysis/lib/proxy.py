# SPDX-License-Identifier: GPL-2.0-only
"""Stands between the page and its server, and holds or drops requests."""

import http.client
import http.server
import threading
import urllib.parse

from harness import defer


class Proxy(http.server.ThreadingHTTPServer):
    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = urllib.parse.urlsplit(url).netloc
        self.url = url.replace(self.target, f"127.0.0.1:{self.server_port}")
        self.held, self.dropped = None, None  # a part of such requests' paths
        self.is_holding, self.released = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()
        defer(self.shutdown)
        defer(self.release)

    def hold(self, part):
        self.released = threading.Event()
        self.is_holding.clear()
        self.held = part

    def release(self):
        self.held = None
        self.released.set()

    def handle_error(self, request, address):
        """The page hangs up on what it no longer wants."""


class _Relay(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        proxy = self.server
        if proxy.dropped and proxy.dropped in self.path:
            return
        if proxy.held and proxy.held in self.path:
            proxy.is_holding.set()
            proxy.released.wait()

        connection = http.client.HTTPConnection(proxy.target)
        connection.request("GET", self.path)
        response = connection.getresponse()
        self.send_response_only(response.status)
        for header in response.getheaders():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(response.read())
        connection.close()

    def log_message(self, *arguments):
        pass
