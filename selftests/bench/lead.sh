#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: lead.sh [sched|tcp|tcp-pairs|syscalls|start]...
# A test, for a guest that counts instructions: the probes keep their lead on ftrace.
set -eu -o pipefail

# shellcheck source=/dev/null
. "$(dirname "$0")/probes.sh"

events=40000
scheduler=sched/sched_switch,sched/sched_waking

# The least of two runs, as the first also fills caches.
instructions() {
	# shellcheck disable=SC2016
	"with_$1" 16384 "$3" sh -c 'workload "$@" && workload "$@"' sh "$2" $events |
		sort -n | sed -n 1p
}

# check WORKLOAD EVENT,... TIMES_LIGHTER [TIMES_LIGHTER_WITH_THE_DEFAULT_SET]
check() {
	local bare theirs

	bare=$(instructions none "$1" "$2")
	theirs=$((($(instructions ftrace "$1" "$2") - bare) / events))

	[ -z "$3" ] || judge "$1" "$(instructions ringside "$1" "$2")" "$3"
	[ -z "${4-}" ] || judge "$1, the default set" "$(instructions ringside "$1" '')" "$4"
}

# judge NAME INSTRUCTIONS TIMES_LIGHTER, against check's $bare and $theirs.
judge() {
	local ours=$(((${2:?} - bare) / events))

	((ours > 0 && ours * $3 <= theirs)) || printf 'not '
	echo "ok $1: $ours instructions an event, at most 1/$3 of ftrace's $theirs"
}

# check_start MILLIONS
check_start() {
	local ours

	ours=$(($(UNIT=instructions "$(dirname "$0")/start.sh") / 1000000))
	((ours > 0 && ours <= $1)) || printf 'not '
	echo "ok record -- true: $ours million instructions, at most $1"
}

(($#)) || set -- sched syscalls start
for workload; do
	case $workload in
	sched) check sched $scheduler 10 10 ;;
	tcp | tcp-pairs) check "$workload" $scheduler '' 5 ;;
	syscalls) check syscalls raw_syscalls/sys_enter,raw_syscalls/sys_exit 6 ;;
	start) check_start 300 ;;
	*) echo "not ok $workload: it has no limit" ;;
	esac
done
