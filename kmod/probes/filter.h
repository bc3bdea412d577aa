/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides whether a recording wants a task's events. ../filter.h sets the filter up. */
#ifndef _RINGSIDE_PROBES_FILTER_H
#define _RINGSIDE_PROBES_FILTER_H

#include <linux/types.h>

#include "uapi/netlink.h"

#define RS_NR_SYSCALLS	(RINGSIDE_SYSCALL_MAX + 1)

struct rs_subtrees;
struct task_struct;

/**
 * struct rs_filter - which tasks, CPUs and system calls a recording wants
 * @active: it leaves something out
 * @unmatched: enum ringside_filter; those that have let nothing through yet
 * @processes: the selected, by tgid; or NULL
 * @parent: a tgid whose new children are selected, or 0
 * @cgroups: or NULL
 * @cpus: or NULL for all
 * @syscalls: the 64-bit numbers, then the 32-bit ones; or NULL for all
 */
struct rs_filter {
	bool active;
	unsigned long unmatched;
	unsigned long *processes;
	pid_t parent;
	struct rs_subtrees *cgroups;
	unsigned long *cpus;
	unsigned long *syscalls;
};

/* These only read memory, so a probe may ask them before it enters a ring. */
bool rs_filter_selects(const struct rs_filter *filter, struct task_struct *task,
		       unsigned int cpu);
/* A bystander is a task that the filter leaves out. The trace has its name, but no arguments. */
bool rs_filter_is_bystander(const struct rs_filter *filter, struct task_struct *task);
/* A call of the running task's that began on a selected CPU may end on any. */
bool rs_filter_selects_exit(const struct rs_filter *filter, unsigned long id, bool is_32_bit);

/* These two are about the running task, and note that the filter has matched. */
bool rs_filter_passes(struct rs_filter *filter);
bool rs_filter_passes_syscall(struct rs_filter *filter, unsigned long id,
			      bool is_32_bit);

#endif
