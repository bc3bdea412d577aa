/* SPDX-License-Identifier: GPL-2.0-only */
/* What each CPU remembers between two samples of a running task's detours. */
#ifndef _RINGSIDE_PROBES_DETOURS_H
#define _RINGSIDE_PROBES_DETOURS_H

#include <linux/interrupt.h>

#include "probe.h"

/* The CPU's times in /proc/stat, in ns. */
struct rs_accounts {
	u64 user;
	u64 system;
	u64 softirq;
	u64 steal;
};

/* The last record of a memory limit, which is not repeated before @until, in jiffies. */
struct rs_told_limit {
	u64 cgroup;
	unsigned long until;
	pid_t tid;
};

/**
 * struct rs_detours - one CPU's state. Only hard interrupts touch all but @limit.
 * @entered: when the present hard interrupt began, or 0
 * @irq_unsampled: time in hard interrupts that no sample stands for yet
 * @irq_since_tick: and that since the last tick which a task was charged
 * @has_seen: @seen has been filled in
 * @seen: how far samples have followed the accounts
 * @softirq_runs: how often each had run, at that tick
 * @softirq: which one the last sample named
 * @faulter: the task of the last sample in a fault; only compared
 * @major_faults: its count of them then
 * @swap_ins: and this CPU's count of pages read from swap
 * @limit: for reclaim.c
 */
struct rs_detours {
	u64 entered;
	u64 irq_unsampled;
	u64 irq_since_tick;
	bool has_seen;
	struct rs_accounts seen;
	unsigned int softirq_runs[NR_SOFTIRQS];
	unsigned int softirq;
	struct task_struct *faulter;
	unsigned long major_faults;
	unsigned long swap_ins;
	struct rs_told_limit limit;
};

#endif
