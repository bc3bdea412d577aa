#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: trial.sh TRACER WORKLOAD 3>>runs.tsv
# Measures one tracer under one workload. On failure, the last line says why.
#
# tracers/TRACER.sh defines these, and may use $events, $ring_mib and $trace:
#   setup, teardown		once, outside the measurement
#   record COMMAND...		trace COMMAND; return once $trace is whole
#   record_frozen COMMAND...	the same, but nothing reads while COMMAND runs
#   count			print the events recorded (or "-") and those lost
set -eu -o pipefail
shopt -s inherit_errexit
export LC_ALL=C

here=$(realpath "$(dirname "$0")")
tracer=$1
workload=$2

# The frozen run has to fit in the ring, even as perf's records.
# shellcheck disable=SC2034
ring_mib=16
frozen_events=40000
short=10000
longer_by=${EVENTS:?}
runner=workload

# A job has no list of events, and gets each tracer's nearest to our default set.
# shellcheck disable=SC2034
case $workload in
sched | sched-* | tcp | tcp-pairs) events=(sched/sched_switch sched/sched_waking) ;;
syscalls) events=(raw_syscalls/sys_enter raw_syscalls/sys_exit) ;;
irq) events=(irq/irq_handler_{entry,exit}) ;;
softirq) events=(irq/softirq_{raise,entry,exit}) ;;
workqueue) events=(workqueue/workqueue_execute_{start,end}) ;;
block) events=(block/block_rq_{insert,issue,complete}) ;;
faults) events=(exceptions/page_fault_user) ;;
hackbench) runner=$here/job.sh events=() ;;
compile) runner=$here/job.sh events=() short=4 longer_by=$((EVENTS / 2000)) ;;
fsync) runner=$here/job.sh events=() short=100 longer_by=$((EVENTS / 40)) ;;
esac

# shellcheck source=/dev/null
. "$here/needs.sh"

# On a used one the file can land in many extents, and then costs a third more to sync.
renew_file_system() {
	[ "$workload" = fsync ] && [ -n "${FSYNC_DISK-}" ] || return 0
	! mountpoint -q "${FSYNC_DIR:?}" || umount "$FSYNC_DIR"
	mkfs.ext4 -qF -b 4096 -E lazy_itable_init=0 "$FSYNC_DISK"
	mount "$FSYNC_DISK" "$FSYNC_DIR"
}

clocksource=/sys/devices/system/clocksource/clocksource0/current_clocksource
usual=$(<$clocksource)

use_clocksource() {
	[ "$(<$clocksource)" = "$1" ] || echo "$1" >$clocksource
	[ "$(<$clocksource)" = "$1" ] || die "this machine has no clocksource $1"
}

setup() { :; }
teardown() { :; }
record_frozen() { record "$here/frozen.sh" parent "$@"; }

# run NAME RECORDER EVENTS
# shellcheck disable=SC2154
run() {
	local before bytes counts recorded lost asked whole began loop ended

	renew_file_system
	read_busy
	before=$busy
	asked=${EPOCHREALTIME/./}
	# shellcheck disable=SC2016
	"$2" sh -c '{ date +%s%6N; "$@"; date +%s%6N; } >"$0"' "$work/loop" \
		"$runner" "${workload/#sched-*/sched}" "$3" 3>&-
	whole=${EPOCHREALTIME/./}
	read_busy
	read -r began loop ended <<<"$(xargs <"$work/loop")"
	[ -n "$ended" ] || die 'the workload did not finish'

	bytes=$(du -sb "$trace" | cut -f 1)
	counts=$(count)
	read -r recorded lost <<<"$counts"
	[[ $lost =~ ^[0-9]+$ ]] || die "$tracer did not say what it lost"

	printf '%s\t' "$tracer" "$workload" "$1" "$3" "$loop" $((busy - before)) "$bytes" \
		"$recorded" "$lost" $((began - asked)) >&3
	echo $((whole - ended)) >&3
	rm -r "$trace" "$work/loop"
}

[ -e "$here/tracers/$tracer.sh" ] || die "no tracer is called $tracer"
[ -e /proc/schedstat ] || die 'this kernel has no /proc/schedstat'
# shellcheck source=/dev/null
. "$here/tracers/$tracer.sh"
# shellcheck source=/dev/null
. "$here/busy.sh"

# In memory, because a disk's cost is not the tracer's and does not repeat.
work=$(mktemp -d -p /dev/shm)
trace=$work/trace
trap 'teardown &>/dev/null || :; use_clocksource "$usual"; rm -rf "$work"' EXIT
[[ $workload != sched-* ]] || use_clocksource "${workload#sched-}"
setup 3>&-

for ((i = 0; i < REPEATS; i++)); do
	# The first run also brings the tracer's files into the page cache. Three
	# have a median without that, and without the kernel's rare chores.
	for _ in 1 2 3; do
		if [ "$runner" = workload ]; then
			run frozen record_frozen $frozen_events
		else
			run short record "$short"
			run long record $((short + longer_by))
		fi
	done
	[ "$runner" = workload ] || continue
	run short record "$short"
	run long record $((short + longer_by))
done
