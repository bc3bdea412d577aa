#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The doctor's two commonest answers. selftests/install/ has the others."""

from harness import equal, main
from installed import (RELEASE, doctor, empty_modules, fails, run, statuses,
                       unload)


def test_a_healthy_machine():
    empty_modules()
    result = run("doctor")
    *checks, _, verdict = result.stdout.splitlines()
    equal((result.returncode, verdict), (0, "Ringside can record here."))
    equal([line.split()[0] for line in checks], ["ok"] * 9)


def test_no_module_and_no_headers():
    unload()
    empty_modules(headers=False)
    fails("record -t 1ms", "not installed")

    found = doctor()
    equal(statuses(found), {"no-module": "problem", "no-headers": "problem"})
    assert RELEASE in found["no-headers"]["commands"][0]
    assert " install" in found["no-module"]["commands"][0]


main()
