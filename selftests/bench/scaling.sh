#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: scaling.sh OUT_DIR
# In a guest of 8 CPUs that counts instructions: what a system call's event costs with
# 1, 2, 4 and 8 of them busy, on average over those. The scheduler's own work would
# vary by more than the probes cost.
set -eu

events=100000

if [ "$1" = busy ]; then
	for ((cpu = 0; cpu < $2; cpu++)); do
		workload typical $events $cpu &
	done | jq -s "add / length / $events"
	exit
fi

# shellcheck source=/dev/null
. "$(dirname "$0")/probes.sh"

for cpus in 1 2 4 8; do
	bare=$("$0" busy $cpus)
	traced=$(with_ringside 8192 raw_syscalls/sys_enter,raw_syscalls/sys_exit "$0" busy $cpus)
	jq -nc "{cpus: $cpus, kernel: ($traced - $bare)}"
done >"$1/scaling.json"
