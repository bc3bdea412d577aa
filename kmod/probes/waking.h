/* SPDX-License-Identifier: GPL-2.0-only */
/* What the probes of sched_waking share, with and without ringside/waits. */
#ifndef _RINGSIDE_PROBES_WAKING_H
#define _RINGSIDE_PROBES_WAKING_H

#include "probe.h"

static __always_inline enum ringside_context rs_context(void)
{
	if (likely(in_task()))
		return RINGSIDE_IN_TASK;
	return hardirq_count() ? RINGSIDE_IN_HARDIRQ : RINGSIDE_IN_SOFTIRQ;
}

/* Fills in @record, unless it is NULL, and leaves the ring. */
static __always_inline void rs_end_waking(struct rs_ring *ring, struct ringside_waking *record,
					  struct task_struct *task)
{
	if (record) {
		record->task = ringside_task_word(task->pid, task->prio);
		record->cpu = task_cpu(task);
	}
	__rs_ring_leave(ring);
}

#endif
