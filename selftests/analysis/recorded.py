#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The first finding in traces of real programs, from make keep-programs."""

from causes import tests_of
from harness import TESTS, main

globals().update(tests_of(f"{TESTS}/../programs/traces"))
main(needs_module=False)
