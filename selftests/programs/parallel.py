#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Records jobs that leave CPUs idle, and healthy ones. This takes four."""

import random

from harness import sh, write
from rehearsal import rehearse
from stage import install, main, record


def test_gil():
    install("squares")
    rehearse("squares 1 1")
    record("gil", "-- squares 8 2000000")
    record("gil-healthy", "-- squares 1 2000000")


def test_make():
    for name in "abcdefgh":
        write(f"{name}.c", f"int {name}(int n) {{ return n * n; }}\n")
    write("words", random.Random(1).randbytes(1 << 19).hex())
    write("Makefile", """
objects: a.o b.o c.o d.o e.o f.o g.o h.o
release.xz: objects; xz -c words *.o >$@
""")
    make = "env MAKEFLAGS= TMPDIR=. make -s -j4 CC=gcc"
    rehearse(f"{make} a.o; xz -c a.o; rm a.o")
    record("make", f"-- {make} release.xz")
    sh("rm *.o")
    record("make-healthy", f"-- {make} objects")


main()
