# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# In a guest: what makes every run alike.

# Each of its rounds costs as much as tracing a dozen compilations.
echo 4000000000 >/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs

# Freed pages stay on the CPU's own list, or a fault's cost would follow fragmentation.
echo 8 >/proc/sys/vm/percpu_pagelist_high_fraction
echo 0 >/proc/sys/vm/compaction_proactiveness

# Disks that take no time of the host's. This one completes a request as it is
# issued, and queues each one first.
modprobe null_blk irqmode=0
echo mq-deadline >/sys/block/nullb0/queue/scheduler

# This one keeps what is written, and takes 100 us.
mount -t configfs configfs /sys/kernel/config
mkdir /sys/kernel/config/nullb/slow
for setting in size=64 memory_backed=1 irqmode=2 completion_nsec=100000 power=1; do
	echo "${setting#*=}" >"/sys/kernel/config/nullb/slow/${setting%=*}"
done
# So that no run pays for its memory.
dd if=/dev/zero of=/dev/slow bs=1M count=64 oflag=direct status=none
export FSYNC_DISK=/dev/slow FSYNC_DIR=/run/slow
mkdir $FSYNC_DIR
