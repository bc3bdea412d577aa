# SPDX-License-Identifier: GPL-2.0-only
"""The lines that dump prints for system calls."""

import re

from asking import ask


def lines(options="-e syscall", path="ringside.pftrace"):
    """The dump's calls, without their times and tasks."""
    return [re.sub(r" <[\d.]+ .?s>", "", line[44:])
            for line in ask(f"dump {path} {options}").decode().splitlines()]


def assert_has(found, *patterns):
    """In that order. A star stands for any text."""
    rest = iter(found)
    for pattern in patterns:
        regex = re.compile(re.escape(pattern).replace(r"\*", ".*"))
        assert any(map(regex.fullmatch, rest)), "\n".join(
            [f"no {pattern} in:", *(line[:200] for line in found[-25:])])
