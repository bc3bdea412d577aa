#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: patching.sh SECONDS
# Has the kernel patch a busy tracepoint over and over, through ftrace alone. Under
# QEMU with parallel CPUs, this ends in the int3 oops that docs/testing.md explains.
set -eu

event=/sys/kernel/tracing/events/raw_syscalls/sys_enter/enable
end=$(($(date +%s) + $1))
count=0

for _ in $(seq "$(nproc)"); do
	timeout "$1" dd if=/dev/zero of=/dev/null bs=1 &
done
while [ "$(date +%s)" -lt $end ]; do
	for _ in $(seq 50); do
		echo 1 >$event
		echo 0 >$event
	done
	count=$((count + 100))
done
echo "patched $count times"
