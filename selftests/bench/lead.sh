#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A test, for a guest that counts instructions: the probes keep their lead on ftrace.
set -eu -o pipefail

# shellcheck source=/dev/null
. "$(dirname "$0")/probes.sh"

events=40000

# The least of two runs, as the first also fills caches.
instructions() {
	# shellcheck disable=SC2016
	"with_$1" 16384 "$3" sh -c 'workload "$@" && workload "$@"' sh "$2" $events |
		sort -n | sed -n 1p
}

# check WORKLOAD EVENT,... TIMES_LIGHTER
check() {
	local bare ours theirs

	bare=$(instructions none "$1" "$2")
	ours=$((($(instructions ringside "$1" "$2") - bare) / events))
	theirs=$((($(instructions ftrace "$1" "$2") - bare) / events))

	((ours > 0 && ours * $3 <= theirs)) || printf 'not '
	echo "ok $1: $ours instructions an event, at most 1/$3 of ftrace's $theirs"
}

check sched sched/sched_switch,sched/sched_waking 10
check syscalls raw_syscalls/sys_enter,raw_syscalls/sys_exit 6
