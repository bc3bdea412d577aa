#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: job.sh hackbench|compile|fsync COUNT
# Real work for the default set to record: so many messages, files or fsyncs.
set -eu

case $1 in
hackbench)
	# With small messages, the tasks of one CPU would hardly ever switch.
	hackbench --pipe --datasize 4096 --groups 4 --fds 5 --loops $(($2 / 100)) >/dev/null
	;;
compile)
	folder=$(mktemp -d -p /dev/shm)
	trap 'rm -r "$folder"' EXIT
	cd "$folder"
	for ((i = 0; i < $2; i++)); do
		echo "int f$i(int n) { return n < 2 ? n : n * f$i(n - 1); }" >$i.c
	done
	# The compiler's hash tables hold addresses, and huge pages are not always to be had.
	seq -f %g.o 0 $(($2 - 1)) |
		MAKEFLAGS='' TMPDIR=$folder xargs small-pages setarch -R make -s -j4 CC=gcc
	;;
fsync)
	cd "${FSYNC_DIR:-/var/tmp}"
	workload fsync "$2" >/dev/null
	;;
esac
echo 0
