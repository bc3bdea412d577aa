/* SPDX-License-Identifier: GPL-2.0-only */
/* Times how long each task sleeps or waits for a CPU, for triggers and off-CPU profiles. */
#ifndef _RINGSIDE_PROBES_TIMING_H
#define _RINGSIDE_PROBES_TIMING_H

#include "probe.h"

#define RS_TIMING_BUCKETS	8192
#define RS_TIMING_WAYS		16

/* The triggers that a wait can still fire. */
#define RS_TIMED_RUNNABLE	0x1
#define RS_TIMED_BLOCKED	0x2
#define RS_TIMED_KIND		0x4
#define RS_TIMED_FLAGS		0x7ULL

/**
 * struct rs_wait - when one task's current wait began
 * @slept: for the off-CPU profile, the boot clock as it went to sleep; or 0
 * @timed: for triggers, the monotonic clock as it slept or became runnable, with RS_TIMED_*
 *	in its low bits; or 0
 * @waker: of its last wake-up
 */
struct rs_wait {
	u64 slept;
	u64 timed;
	u32 waker;
};

/* A task being switched in after a long wait. @work samples its stacks once it is current. */
struct rs_arrival {
	struct irq_work work;
	struct rs_tracer *tr;
	struct task_struct *task;	/* or NULL; only compared */
	u64 waited;
	u32 waker;
} ____cacheline_aligned;

/**
 * struct rs_timing - a hash table by tid, since a module cannot add fields to task_struct
 * @start: of the recording, on the boot clock
 * @overflowed: some task has found its bucket full
 * @tids: who holds each slot, or 0. A bucket is one cache line.
 * @slots: in the same order
 * @arrivals: by CPU
 */
struct rs_timing {
	u64 start;
	bool overflowed;
	u32 tids[RS_TIMING_BUCKETS * RS_TIMING_WAYS] ____cacheline_aligned;
	struct rs_wait slots[RS_TIMING_BUCKETS * RS_TIMING_WAYS];
	struct rs_arrival arrivals[];
};

void rs_timing_switch(struct rs_tracer *tr, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state);
/* The handler of an arrival's irq_work. */
void rs_timing_arrive(struct irq_work *work);
/* Fires if the wait has been runnable or blocked for too long, and then returns that flag. */
u64 rs_timing_try(struct rs_tracer *tr, struct task_struct *task, u64 timed, u64 now);

/* The clock may step back a little. */
static inline u64 rs_timing_waited(u64 timed, u64 now)
{
	return max_t(s64, now - (timed & ~RS_TIMED_FLAGS), 0);
}

/* Whether the wait is long enough for a trigger of that kind, which it can still fire. */
#define rs_timing_is_due(tr, timed, now, flag, kind)					\
	((timed) & RS_TIMED_##flag && rs_has_trigger(&(tr)->config, kind) &&		\
	 rs_timing_waited(timed, now) >= (tr)->config.triggers.least[RINGSIDE_TRIGGER_##kind])

#endif
