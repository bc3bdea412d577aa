#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""usage: findings.py FOLDER. Judges the traces that the scenes left there."""

import sys

from causes import judge, tests_of
from harness import main
from pftrace import ask_importer


def judge_and_import(name, path):
    ask_importer(path, name)
    judge(name, path)


globals().update(tests_of(sys.argv[1], judge_and_import))
main(needs_module=False)
