#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Takes the README's picture: the page as it opens on a trace of Redis."""

import os

from browser import Page, serve
from harness import main

TRACES = f"{os.path.dirname(os.path.abspath(__file__))}/traces"


def test_the_picture():
    page = Page(serve(f"{TRACES}/redis-fsync.pftrace.gz")[1], (1280, 560))
    page.shows("#why", "redis-server", "jbd2")
    page.finish("view")


main(needs_module=False)
