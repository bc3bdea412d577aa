#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# How late a real-time task wakes beside a busy machine, with and without a
# recording. Each run includes the recording's start and stop.
set -eu

cd "$(mktemp -d -p /scratch)"

load() {
	while [ ! -e finished ]; do
		workload pingpong 500
		workload syscalls 2000
		workload forks 5
		dd if=/dev/zero of=file bs=4k count=5 conv=fsync status=none
	done
}

# The period is a prime number of microseconds, to fall in step with nothing.
measure() {
	name=$1
	shift
	cyclictest --quiet --nsecs --mlockall --priority 99 --interval 97 >result &
	"$@" 2>log || { cat log >&2; exit 1; }
	kill $!
	wait $!
	sed -En "s/.* C: *([0-9]+) .* Avg: *([0-9]+) Max: *([0-9]+)/| $name | \1 | \2 | \3 |/p" result |
		grep .
}

record="ringside record -o trace -t ${LENGTH:-2s}"
load &
echo '| Recording | Wake-ups | Mean, ns | Worst, ns |'
echo '|---|---|---|---|'
# shellcheck disable=SC2086
{
	measure none sleep "${LENGTH:-2s}"
	measure @default $record
	measure @default,@syscalls,@irq,@fs $record -e @default,@syscalls,@irq,@fs
	measure '@default, profiles' $record --profile --off-cpu --heap kernel
}
touch finished
wait
