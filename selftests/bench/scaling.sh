#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: scaling.sh OUT_DIR
# In a guest of 8 CPUs that counts instructions: what a scheduler event costs with
# 1, 2, 4 and 8 of them busy. Its one clock counts the instructions of them all.
set -eu

events=200000

if [ "$1" = busy ]; then
	start=${EPOCHREALTIME/./}
	for ((cpu = 0; cpu < $2; cpu++)); do
		workload sched $((events / $2)) $cpu >/dev/null &
	done
	wait
	echo $((${EPOCHREALTIME/./} - start))
	exit
fi

# shellcheck source=/dev/null
. "$(dirname "$0")/probes.sh"

"$0" busy 8 >/dev/null
for cpus in 1 2 4 8; do
	bare=$("$0" busy $cpus)
	traced=$(with_ringside 4096 sched/sched_switch,sched/sched_waking "$0" busy $cpus)
	echo "{\"cpus\": $cpus, \"kernel\": $(((traced - bare) * 1000 / events))}"
done >"$1/scaling.json"
