/* SPDX-License-Identifier: GPL-2.0-only */
/* ringside/waits: what it keeps from a task's switch until its waking, and that waking. */
#ifndef _RINGSIDE_PROBES_WAITS_H
#define _RINGSIDE_PROBES_WAITS_H

#include "probes/endings.h"
#include "probes/sites.h"
#include "probes/sleeper.h"
#include "probes/waking.h"

#define RS_WAITS_SLOTS	32768

/**
 * struct rs_waits - tables by tid, in which a task may take another's slot at any time
 * @stamps: rs_waits_key() of when the task last went to sleep
 * @owners: its tid << 32 | the owner of the futex that it last slept on
 * @sleepers: by CPU, for the waking that it is describing
 */
struct rs_waits {
	u64 stamps[RS_WAITS_SLOTS];
	u64 owners[RS_WAITS_SLOTS];
	struct {
		struct rs_sleeper sleeper;
	} ____cacheline_aligned sleepers[];
};

/* Neighbouring tids often run on different CPUs, so this keeps them a cache line apart. */
static __always_inline unsigned int rs_waits_slot(struct task_struct *task)
{
	return task->pid * 9U % RS_WAITS_SLOTS;
}

/* The keys of two tasks that share a slot are years apart, so a miss looks like a long wait. */
static __always_inline u64 rs_waits_key(struct task_struct *task, u64 time)
{
	return ((u64)task->pid << 42) + time;
}

static __always_inline void rs_waits_stamp(struct rs_waits *waits, struct task_struct *task,
					   u64 time)
{
	WRITE_ONCE(waits->stamps[rs_waits_slot(task)], rs_waits_key(task, time));
}

/* As the running task goes to sleep in futex(), while its memory can still be read. */
void rs_waits_note_owner(struct rs_tracer *tr, struct task_struct *task);
/* For a pinned task. The result is this CPU's, until interrupts are on again. */
struct rs_sleeper *rs_waits_describe(struct rs_tracer *tr, struct task_struct *task,
				     enum ringside_ending ending);
/* The probe of sched_waking. */
void rs_waits_waking(void *data, struct task_struct *task);

#endif
