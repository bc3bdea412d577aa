#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: measure.sh OUT_DIR
# Runs $TRACERS under $WORKLOADS on this machine, as root, and appends to
# OUT_DIR/trials.tsv, runs.tsv and failures.tsv. $UNIT says what a nanosecond of
# this machine's clock is: "ns", or "instructions" under QEMU's -icount.
set -eu

here=$(dirname "$0")
out=$1

# Instructions repeat exactly. Time does not, and start-up varies by more.
if [ "$UNIT" = instructions ]; then
	export REPEATS=${REPEATS:-1} EVENTS=${EVENTS:-200000}
else
	export REPEATS=${REPEATS:-5} EVENTS=${EVENTS:-4000000}
fi

is_measured() {
	case $2:$1 in
	*:none | *:ringside | fsync:no-reasons) ;;
	sched:defaults | sched-*:defaults | tcp*:defaults) ;;
	*:no-waits) [[ $2 = @(sched|tcp*|hackbench|compile|fsync) ]] ;;
	*:no-reasons | *:defaults) false ;;
	sched:*) ;;
	syscalls:*) [[ $1 != @(producer|bpf|*-z) ]] ;;
	sched-*:*) [[ $1 = @(ftrace|lttng) ]] ;;
	hackbench:* | compile:* | fsync:*) [ "$1" = perfetto ] ;;
	# The other workloads only hold a fast lane against ftrace.
	*) [ "$1" = ftrace ] ;;
	esac
}

uname -r >"$out/release"
for tracer in none $TRACERS; do
	for workload in $WORKLOADS; do
		is_measured "$tracer" "$workload" || continue

		printf '%s\t%s\n' "$tracer" "$workload" >>"$out/trials.tsv"
		printf '  %-8s%s\n' BENCH "$tracer, $workload"
		log=$out/$tracer-$workload.log
		"$here/trial.sh" "$tracer" "$workload" 3>>"$out/runs.tsv" &>"$log" ||
			printf '%s\t%s\t%s\n' "$tracer" "$workload" \
				"$(grep . "$log" | tail -n 1 | tr '\t' ' ')" >>"$out/failures.tsv"
	done
done

if [[ " $TRACERS " = *' ringside '* && " $WORKLOADS " = *' sched '* ]]; then
	printf '  %-8s%s\n' BENCH 'flight mode, sched'
	"$here/flight.sh" >"$out/flight" 2>"$out/flight.log" || :
	"$here/capacity.sh" >"$out/capacity.json" 2>"$out/capacity.log" || :
	"$here/start.sh" >"$out/start" 2>"$out/start.log" || :
fi

if [ "$UNIT" = instructions ] && [ -n "$SERVERS" ]; then
	"$here/services.sh" "$out" || echo "The services failed; see $out/services.log" >&2
fi

[ "$PROFILES" = 0 ] || "$here/profiles.sh" "$out"
