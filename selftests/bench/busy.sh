# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

# Exact for one CPU, and it counts the interrupts that come while idle.
read_awake() {
	busy=$(awk '/^now at/ { time += $3 }
		/\.(idle|iowait)_sleeptime/ { time -= $(NF - 1) }
		END { printf "%.0f", time }' /proc/timer_list)
}

# Sets $busy to the nanoseconds that all CPUs have spent outside idle.
read_busy() {
	local words

	# A task's time is added only as it leaves the CPU.
	sleep 0.01
	if [ "$UNIT" = instructions ]; then
		read_awake
		return
	fi

	busy=0
	while read -ra words; do
		[[ ${words[0]} != cpu* ]] || busy=$((busy + words[7]))
	done <<<"$(</proc/schedstat)"
}
