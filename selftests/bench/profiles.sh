#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: profiles.sh OUT_DIR
# Runs the profilers, and the tracers of system calls, over a short and a long job, and appends to
# OUT_DIR/profiles.tsv. Leaves the dumps of a steady heap in OUT_DIR/heap.pftrace.
set -eu -o pipefail
export LC_ALL=C

here=$(dirname "$0")
out=$1
rate=10000

# shellcheck source=/dev/null
. "$here/busy.sh"

work=$(mktemp -d -p /dev/shm)
trap 'rm -r "$work"' EXIT
trace=$work/trace
ringside=(ringside record -e sched_process_exit --strict --json="$work/json")
perf=(perf record -o "$trace/data" -a -m 16M -e cpu-clock -F "$rate" --no-buildid
	--no-buildid-cache --no-bpf-event)

# record TRACER COMMAND...
record() {
	case $1 in
	none) "${@:2}" ;;
	ringside) "${ringside[@]}" -o "$trace/data" --profile=$rate -- "${@:2}" ;;
	perf-g) "${perf[@]}" -g -- "${@:2}" ;;
	perf-dwarf) "${perf[@]}" --call-graph dwarf -- "${@:2}" ;;
	perf-named) record perf-dwarf "${@:2}" && perf script -i "$trace/data" --no-inline >/dev/null ;;
	ringside-heap) "${ringside[@]}" -o "$trace/data" --heap user -- "${@:2}" ;;
	ringside-calls) "${ringside[@]}" -o "$trace/data" -b 16M --only-command --syscalls %file,%desc -- "${@:2}" ;;
	strace) strace -f --seccomp-bpf -e trace=%file,%desc -o "$trace/data" "${@:2}" ;;
	perf-trace) perf trace -m 16M -o "$trace/data" "${@:2}" ;;
	heaptrack) heaptrack -o "$trace/data" "${@:2}" ;;
	esac
}

count() {
	case $1 in
	ringside*) jq .stacks "$work/json" ;;
	perf*) perf report -i "$trace/data" --stats | awk '$1 == "SAMPLE" && !seen++ { print $3 }' ;;
	*) echo 0 ;;
	esac
}

# run JOB TRACER ROUNDS
# shellcheck disable=SC2154
run() {
	local before

	rm -rf "$trace" && mkdir "$trace"
	read_busy
	before=$busy
	record "$2" profiled "$1" "$3" "$work/own" >&2 || return
	read_busy
	printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$@" "$(<"$work/own")" $((busy - before)) \
		"$(du -sb "$trace" | cut -f 1)" "$(count "$2")"
}

# trial JOB ROUNDS TRACER...: the first run only fills the page cache.
trial() {
	for tracer in "${@:3}"; do
		printf '  %-8s%s\n' BENCH "$tracer, $1"
		{
			run "$1" "$tracer" "$2" >/dev/null && run "$1" "$tracer" "$2" &&
				run "$1" "$tracer" $(($2 * 11))
		} >>"$out/profiles.tsv" 2>"$out/$tracer-$1.log" || :
	done
}

trial calls 500 none ringside-calls strace perf-trace
[ "$PROFILES" != calls ] || exit 0
trial spin 15000 none ringside perf-g perf-dwarf perf-named
trial malloc 5000 none ringside-heap heaptrack

# A real program, whose heap stays the same size while all of it is replaced.
printf '  %-8s%s\n' BENCH 'a steady heap'
PYTHONMALLOC=malloc "${ringside[@]}" -o "$out/heap.pftrace" --heap user --heap-every 20ms -- \
	/usr/bin/python3 -c '
import ast, collections, json.decoder, os, time
text, kept = open(json.decoder.__file__).read(), collections.deque(maxlen=20)
end = time.monotonic() + 3
while time.monotonic() < end:
    kept.append(ast.parse(text))
os._exit(0)' 2>"$out/heap.log" || :
