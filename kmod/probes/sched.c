// SPDX-License-Identifier: GPL-2.0-only
/* The scheduler: switches, wake-ups, and why a task blocked. */

#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "caller.h"
#include "events.h"
#include "recording.h"

static_assert(sizeof(struct ringside_switch) +
	      sizeof(struct ringside_waking) <= 20);
static_assert(BIT(RINGSIDE_STATE_BLOCKED - 1) == TASK_UNINTERRUPTIBLE);
static_assert(BIT(RINGSIDE_STATE_DEAD - 1) == EXIT_DEAD);
static_assert(BIT(RINGSIDE_STATE_PREEMPTED - 1) == TASK_REPORT_MAX);

static __always_inline enum ringside_state
leaving_state(bool preempt, struct task_struct *prev, unsigned int prev_state)
{
	unsigned int state = prev_state | prev->exit_state;

	if (preempt)
		return RINGSIDE_STATE_PREEMPTED;
	/* The three commonest are their own numbers. */
	if (likely(state <= TASK_UNINTERRUPTIBLE))
		return state;
	return __task_state_index(prev_state, prev->exit_state);
}

/* Out of line, to keep its stack frame away from the other switches. */
static noinline void write_blocked(struct rs_recording *rec,
				   struct task_struct *next)
{
	unsigned long start = rec->config.sched_text_start;
	unsigned long end = rec->config.sched_text_end;
	struct ringside_blocked *record;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	record = rs_ring_reserve(ring, RINGSIDE_REC_BLOCKED, sizeof(*record));
	if (record) {
		record->tid = current->pid;
		record->next = ringside_task_word(next->pid, next->prio);
		record->io_wait = current->in_iowait;
		record->caller = end ? rs_blocking_caller(start, end) : 0;
	}
	rs_ring_leave(ring);
}

static __always_inline void end_switch(struct rs_recording *rec, struct rs_ring *ring,
				       struct ringside_switch *record,
				       enum ringside_state state,
				       struct task_struct *next)
{
	if (record)
		record->next = ringside_task_word(next->pid, next->prio);
	rs_ring_leave(ring);

	if (unlikely(state == RINGSIDE_STATE_BLOCKED) && rec->blocked_reasons)
		write_blocked(rec, next);
}

static noinline void switch_slowly(struct rs_recording *rec, struct rs_ring *ring,
				   enum ringside_state state, struct task_struct *next)
{
	/* It may be leaving under another tid than it came with. */
	if (current->in_execve)
		rs_recording_name_current(rec);

	end_switch(rec, ring, rs_ring_reserve_slow(ring, RINGSIDE_REC_SWITCH + state,
						   sizeof(struct ringside_switch)),
		   state, next);
}

RS_DEFINE_PROBE(sched_switch, probe_switch, void *data, bool preempt,
		struct task_struct *prev, struct task_struct *next,
		unsigned int prev_state)
{
	enum ringside_state state = leaving_state(preempt, prev, prev_state);
	struct rs_recording *rec = data;
	struct ringside_switch *record = NULL;
	struct rs_ring *ring;

	/* Or the counter could be read before the wake-up that caused this. */
	rs_cycles_fence();

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	if (likely(!prev->in_execve))
		record = rs_ring_try(ring, RINGSIDE_REC_SWITCH + state, sizeof(*record));
	if (likely(record))
		end_switch(rec, ring, record, state, next);
	else
		switch_slowly(rec, ring, state, next);
}

RS_DEFINE_PROBE(sched_switch, probe_blocked, void *rec, bool preempt,
		struct task_struct *prev, struct task_struct *next,
		unsigned int prev_state)
{
	if (leaving_state(preempt, prev, prev_state) == RINGSIDE_STATE_BLOCKED)
		write_blocked(rec, next);
}

static __always_inline enum ringside_context context(void)
{
	if (likely(in_task()))
		return RINGSIDE_IN_TASK;
	return hardirq_count() ? RINGSIDE_IN_HARDIRQ : RINGSIDE_IN_SOFTIRQ;
}

static __always_inline void end_waking(struct rs_ring *ring,
				       struct ringside_waking *record,
				       struct task_struct *task)
{
	if (record) {
		record->task = ringside_task_word(task->pid, task->prio);
		record->cpu = task_cpu(task);
	}
	rs_ring_leave(ring);
}

static noinline void waking_slowly(struct rs_ring *ring, struct task_struct *task)
{
	end_waking(ring, rs_ring_reserve_slow(ring, RINGSIDE_REC_WAKING + context(),
					      sizeof(struct ringside_waking)), task);
}

static void probe_waking(void *data, struct task_struct *task)
{
	struct rs_recording *rec = data;
	struct ringside_waking *record;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	record = rs_ring_try(ring, RINGSIDE_REC_WAKING + context(), sizeof(*record));
	if (likely(record))
		end_waking(ring, record, task);
	else
		waking_slowly(ring, task);
}

static void write_wakeup(struct rs_recording *rec, u8 type,
			 struct task_struct *task)
{
	struct ringside_wakeup *record;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	record = rs_ring_reserve(ring, type, sizeof(*record));
	if (record) {
		record->tid = in_task() ? current->pid : 0;
		record->task = ringside_task_word(task->pid, task->prio);
		record->cpu = task_cpu(task);
	}
	rs_ring_leave(ring);
}

static void probe_waking_by(void *rec, struct task_struct *task)
{
	write_wakeup(rec, RINGSIDE_REC_WAKING_BY, task);
}

static void probe_wakeup(void *rec, struct task_struct *task)
{
	write_wakeup(rec, RINGSIDE_REC_WAKEUP, task);
}

struct rs_event rs_sched_events[] = {
	{ RS_EVENT(sched, sched_switch, probe_switch) },
	{ RS_EVENT(sched, sched_waking, probe_waking),
	  .probe_alone = RS_CHECKED(sched_waking, probe_waking_by) },
	{ RS_EVENT(sched, sched_wakeup, probe_wakeup) },
	/* A second probe on the tracepoint would cost every switch a loop. */
	{ .name = "sched/sched_blocked_reason",
	  .tracepoint_name = "sched_switch",
	  .probe_alone = RS_CHECKED(sched_switch, probe_blocked) },
	{}
};
