# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Turns on just the probes, of ftrace or of Ringside, while a command runs.
# Each function takes: RING_KIB EVENT,... COMMAND...

with_none() { "${@:3}"; }

# Sets $held to the events that its rings hold at the end.
with_ftrace() {
	local instance=/sys/kernel/tracing/instances/bench

	mkdir $instance
	echo "$1" >$instance/buffer_size_kb
	tr ,/ ' :' <<<"$2" >$instance/set_event
	"${@:3}"
	echo >$instance/set_event
	held=$(awk '/^entries/ { sum += $2 } END { print sum }' $instance/per_cpu/cpu*/stats)
	rmdir $instance
}

# With no events, it records the default set.
with_ringside() {
	local summary=/dev/shm/summary.$$

	ringside record -o /dev/null -b "$1K" ${2:+-e "$2"} --json=$summary -- \
		"$(dirname "${BASH_SOURCE[0]}")/frozen.sh" parent "${@:3}" 2>/dev/null
	# shellcheck disable=SC2034
	held=$(jq .events $summary)
	rm $summary
}
