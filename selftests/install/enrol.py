#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""usage: enrol.py QEMU...

Answers shim's MokManager on the serial console, as its owner would.
"""

import sys

import pexpect

DOWN, ENTER = "\x1b[B", "\r"
DIALOGUE = [
    ("Press any key to perform MOK management", [" "]),
    ("Enroll MOK", [DOWN, ENTER]),
    ("View key 0", [DOWN, ENTER]),
    ("Enroll the key(s)?", [DOWN, ENTER]),
    ("Password", ["password", ENTER]),
    ("Reboot", [ENTER]),
]

console = pexpect.spawn(sys.argv[1], sys.argv[2:], timeout=300,
                        logfile=sys.stdout.buffer)
console.delaybeforesend = 1
for words, keys in DIALOGUE:
    console.expect_exact(words)
    for key in keys:
        console.send(key)
console.expect(pexpect.EOF)
