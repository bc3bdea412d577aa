#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: explaining.sh OUT_DIR
# Times the whole of "ringside report", and the loading alone, on generated traces
# of $REPORT_EVENTS events. Appends the fastest of three runs to OUT_DIR/explaining.json.
# A group-by goes to OUT_DIR/querying.json, beside the importer's if $TRACE_PROCESSOR is set.
# What the page asks for goes to OUT_DIR/viewing.json.
set -eu -o pipefail

out=$1
trace=$out/generated.pftrace
trap 'rm -f "$trace" "$out/time"' EXIT

# timed KEY COMMAND...
timed() {
	/usr/bin/time -o "$out/time" -f '{"user": %U, "kernel": %S, "kib": %M}' "${@:2}" >/dev/null
	jq "{$1_ns: ((.user + .kernel) * 1e9), $1_bytes: (.kib * 1024)}" "$out/time"
}

# fastest KEY COMMAND...
fastest() {
	for _ in 1 2 3; do
		"${@:2}"
	done | jq -s "min_by(.$1)"
}

# measure SHAPE THREADS: with no subject, and with the first process as that.
measure() {
	local load

	printf '  %-8s%s\n' BENCH "report, $1 of $2 threads"
	load=$(fastest load_ns read-trace "$trace" | jq '{events, load_ns, load_bytes: .peak_bytes}')
	for options in '' '--pid 1000'; do
		# shellcheck disable=SC2086
		fastest report_ns timed report ringside report "$trace" $options |
			jq --arg options "$options" "{shape: \"$1\", threads: $2, \$options} + $load + ." \
				>>"$out/explaining.json"
	done
}

measure_query() {
	local sql='select tid, sum(dur) from sched join thread using (utid) group by tid'

	printf '  %-8s%s\n' BENCH 'a group-by'
	{
		fastest query_ns timed query ringside query "$trace" "$sql"
		[ -z "${TRACE_PROCESSOR-}" ] || timed importer "$TRACE_PROCESSOR" -Q "$sql" "$trace" 2>/dev/null
	} | jq -s "add + {events: $REPORT_EVENTS}" >"$out/querying.json"
}

measure_view() {
	printf '  %-8s%s\n' BENCH 'the timeline'
	{
		read-trace "$trace" | jq '{events, model_bytes: .peak_bytes}'
		"$(dirname "$0")/viewing.py" "$trace"
	} | jq -s add >"$out/viewing.json"
}

[ -n "$REPORT_EVENTS" ] || exit 0

generate "$REPORT_EVENTS" >"$trace"
measure random 160
measure_query
measure_view
for shape in herd convoy; do
	for threads in 500 5000; do
		generate "$REPORT_EVENTS" $shape $threads >"$trace"
		measure $shape $threads
	done
done
