#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A parallel build, beside a writer that waits for the disk.
set -eu

cd "$(mktemp -d -p /scratch)"

for name in north east south west; do
	echo "int $name(int n) { return n < 2 ? n : $name(n - 1) + $name(n - 2); }" >$name.c
done
cat >Makefile <<'END'
compass.tar.gz: north.o east.o south.o west.o
	tar -czf $@ $^
	sync $@
END

dd if=/dev/zero of=journal bs=64k count=200 oflag=dsync status=none &
make -s -j4
wait
