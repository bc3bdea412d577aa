# SPDX-License-Identifier: GPL-2.0-only
import time


def crunch():
    state = 1
    for i in range(10000):
        state = (state * 31 + i) % 1000003


def serve():
    start = time.monotonic()
    while time.monotonic() - start < 2:
        crunch()


serve()
