#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Prints, as JSON, how many scheduler events a ring of 1 MiB holds.
set -eu

# shellcheck source=/dev/null
. "$(dirname "$0")/probes.sh"

for tracer in ftrace ringside; do
	"with_$tracer" 1024 sched/sched_switch,sched/sched_waking workload sched 150000 0 >/dev/null
	# shellcheck disable=SC2154
	echo "{\"$tracer\": $held}"
done | jq -s add
