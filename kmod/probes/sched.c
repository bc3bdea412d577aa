// SPDX-License-Identifier: GPL-2.0-only
/*
 * The scheduler: switches, wake-ups, and why a task blocked. The probes of switches
 * and wakings are too hot to ask the ring to admit them. They need not: they call
 * only its slow path, which checks the depth itself.
 */

#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "probes/caller.h"
#include "probes/sched.h"
#include "probes/timing.h"
#include "probes/waits.h"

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

void rs_write_running(void *tracer)
{
	struct rs_tracer *tr = tracer;
	struct rs_ring *ring = rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	struct ringside_switch *record;

	record = rs_ring_reserve(ring, RINGSIDE_REC_RUNNING, sizeof(*record));
	if (record)
		record->next = ringside_task_word(current->pid, current->prio);
	rs_ring_leave(ring);
}

RS_DEFINE_PROBE(probe_blocked, HOT, TP_PROTO(struct task_struct *next), TP_ARGS(next))
{
	unsigned long start = tr->config.sched_text_start;
	unsigned long end = tr->config.sched_text_end;
	struct ringside_blocked *record;

	record = rs_ring_reserve(ring, RINGSIDE_REC_BLOCKED, sizeof(*record));
	if (record) {
		record->tid = current->pid;
		record->next = ringside_task_word(next->pid, next->prio);
		record->io_wait = current->in_iowait;
		record->caller = end ? rs_blocking_caller(start, end) : 0;
	}
}

/* Out of line, to keep its stack frame away from the other switches. */
static noinline void write_blocked(struct rs_tracer *tr, struct task_struct *next)
{
	probe_blocked_guarded(tr, next);
}

static __always_inline void end_switch(struct rs_tracer *tr, struct rs_ring *ring,
				       struct ringside_switch *record,
				       enum ringside_state state,
				       struct task_struct *next)
{
	if (record)
		record->next = ringside_task_word(next->pid, next->prio);
	__rs_ring_leave(ring);

	if (unlikely(state == RINGSIDE_STATE_BLOCKED) && tr->blocked_reasons)
		write_blocked(tr, next);
}

static noinline void switch_slowly(struct rs_tracer *tr, struct rs_ring *ring,
				   enum ringside_state state, struct task_struct *next)
{
	/* It may be leaving under another tid than it came with. */
	if (current->in_execve)
		rs_write_running(tr);

	end_switch(tr, ring, rs_ring_retry(ring, RINGSIDE_REC_SWITCH + state,
					   sizeof(struct ringside_switch)),
		   state, next);
}

static __always_inline void write_switch(struct rs_tracer *tr, bool preempt,
					 struct task_struct *prev, struct task_struct *next,
					 unsigned int prev_state)
{
	enum ringside_state state = leaving_state(preempt, prev, prev_state);
	struct ringside_switch *record = NULL;
	struct rs_ring *ring;

	/* Or the counter could be read before the wake-up that caused this. */
	rs_cycles_fence();

	ring = __rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	if (likely(!prev->in_execve))
		record = rs_ring_try(ring, RINGSIDE_REC_SWITCH + state, sizeof(*record));
	if (likely(record))
		end_switch(tr, ring, record, state, next);
	else
		switch_slowly(tr, ring, state, next);
}

/* For all but the commonest sleeps. Some turn out to be no sleep at all. */
static noinline void sleep_slowly(struct rs_tracer *tr, struct task_struct *prev,
				  struct task_struct *next, unsigned int prev_state)
{
	enum ringside_state state = leaving_state(false, prev, prev_state);
	struct ringside_sleep *record;
	struct rs_ring *ring;
	u16 site;

	if (state == RINGSIDE_STATE_RUNNABLE || prev->exit_state)
		return write_switch(tr, false, prev, next, prev_state);

	site = rs_site_asleep(prev, prev_state);
	if (rs_call_at(site)->kind == RS_CALL_FUTEX)
		rs_waits_note_owner(tr, prev);

	rs_cycles_fence();
	ring = __rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	if (prev->in_execve)
		rs_write_running(tr);
	record = rs_ring_reserve(ring, RINGSIDE_REC_SLEEP + state, sizeof(*record));
	if (record) {
		record->site = site;
		rs_waits_stamp(tr->waits, prev, rs_ring_time_of(ring, &record->sw.header));
	}
	end_switch(tr, ring, (struct ringside_switch *)record, state, next);
}

/* Returns whether it wrote the record, and so left the ring. */
static __always_inline bool sleep_at(struct rs_tracer *tr, struct rs_ring *ring,
				     struct task_struct *prev, struct task_struct *next,
				     unsigned int site, u64 now)
{
	struct ringside_sleep *record;

	record = rs_ring_try_at(ring, RINGSIDE_REC_SLEEP + TASK_INTERRUPTIBLE,
				sizeof(*record), now);
	if (unlikely(!record))
		return false;

	record->site = site;
	rs_waits_stamp(tr->waits, prev, now);
	end_switch(tr, ring, &record->sw, TASK_INTERRUPTIBLE, next);
	return true;
}

/* Most often because the clock is not the CPU's own. It leaves the ring. */
static noinline void sleep_again(struct rs_tracer *tr, struct task_struct *prev,
				 struct task_struct *next, struct rs_ring *ring, unsigned int site)
{
	u64 now;

	if (rs_ring_try_source(ring, &now) && sleep_at(tr, ring, prev, next, site, now))
		return;
	__rs_ring_leave(ring);
	sleep_slowly(tr, prev, next, TASK_INTERRUPTIBLE);
}

/* write_switch(), with ringside/waits. */
static __always_inline void write_sleep(struct rs_tracer *tr, bool preempt,
					struct task_struct *prev, struct task_struct *next,
					unsigned int prev_state)
{
	struct rs_ring *ring;
	unsigned int site;
	u64 now;

	if (unlikely(preempt))
		return write_switch(tr, true, prev, next, TASK_RUNNING);
	if (unlikely(prev_state != TASK_INTERRUPTIBLE)) {
		if (prev_state == TASK_RUNNING)
			return write_switch(tr, false, prev, next, TASK_RUNNING);
		if (prev_state != (TASK_INTERRUPTIBLE | TASK_FREEZABLE))
			return sleep_slowly(tr, prev, next, prev_state);
	}
	if (unlikely(!rs_site_is_plain(prev, &site, RS_CALL_FUTEX)))
		return sleep_slowly(tr, prev, next, TASK_INTERRUPTIBLE);

	rs_cycles_fence();
	ring = __rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	if (unlikely(!rs_ring_try_clock(ring, &now) || !sleep_at(tr, ring, prev, next, site, now)))
		sleep_again(tr, prev, next, ring, site);
}

/* All that a recording can do at a switch. */
static __always_inline void follow_switch(struct rs_tracer *tr, bool preempt,
					  struct task_struct *prev, struct task_struct *next,
					  unsigned int prev_state)
{
	struct rs_filter *filter = &tr->config.filter;

	if (rs_wants_waits(&tr->config))
		write_sleep(tr, preempt, prev, next, prev_state);
	else if (rs_wants(&tr->config, sched_switch))
		write_switch(tr, preempt, prev, next, prev_state);
	else if (tr->blocked_reasons &&
		 leaving_state(preempt, prev, prev_state) == RINGSIDE_STATE_BLOCKED)
		write_blocked(tr, next);

	/* A task that has run is a match for the filter, even if it caused no event. */
	if (READ_ONCE(filter->unmatched) & RINGSIDE_FILTER_TASKS)
		rs_filter_passes(filter);
	if (tr->timing)
		rs_timing_switch(tr, preempt, prev, next, prev_state);
}

RS_CALL_sched_switch(probe_switch, write_switch)
RS_CALL_sched_switch(probe_sleep, write_sleep)
RS_CALL_sched_switch(probe_switch_fully, follow_switch)

/* Most recordings only write the record, and are spared the tests for the rest. */
static void *choose_switch(const struct rs_config *config)
{
	if (!rs_wants(config, sched_switch) || rs_wants(config, filter) ||
	    rs_wants(config, off_cpu) || rs_wants(config, wait_triggers))
		return RS_CHECKED(sched_switch, probe_switch_fully);
	if (rs_wants_waits(config))
		return RS_CHECKED(sched_switch, probe_sleep);
	return RS_CHECKED(sched_switch, probe_switch);
}

static noinline void waking_slowly(struct rs_ring *ring, struct task_struct *task)
{
	rs_end_waking(ring, rs_ring_retry(ring, RINGSIDE_REC_WAKING + rs_context(),
					  sizeof(struct ringside_waking)), task);
}

static void probe_waking(void *data, struct task_struct *task)
{
	struct rs_tracer *tr = data;
	struct ringside_waking *record;
	struct rs_ring *ring;

	ring = __rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	record = rs_ring_try(ring, RINGSIDE_REC_WAKING + rs_context(), sizeof(*record));
	if (likely(record))
		rs_end_waking(ring, record, task);
	else
		waking_slowly(ring, task);
}

static void write_wakeup(struct rs_ring *ring, u8 type, struct task_struct *task)
{
	struct ringside_wakeup *record = rs_ring_reserve(ring, type, sizeof(*record));

	if (record) {
		record->tid = in_task() ? current->pid : 0;
		record->task = ringside_task_word(task->pid, task->prio);
		record->cpu = task_cpu(task);
	}
}

RS_DEFINE_PROBE(probe_waking_by, HOT, TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	write_wakeup(ring, RINGSIDE_REC_WAKING_BY, task);
}

RS_DEFINE_PROBE(probe_wakeup, HOT, TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	write_wakeup(ring, RINGSIDE_REC_WAKEUP, task);
}

RS_DEFINE_EVENT(sched_migrate_task, TP_PROTO(struct task_struct *task, int dest_cpu),
		TP_ARGS(task, dest_cpu))
{
	memcpy(record->comm, task->comm, sizeof(record->comm));
	record->pid = task->pid;
	record->prio = task->prio;
	record->orig_cpu = task_cpu(task);
	record->dest_cpu = dest_cpu;
}

/* Without switches, the reader cannot tell who is running, so the record has to. */
static void *choose_waking(const struct rs_config *config)
{
	if (rs_wants_waits(config))
		return RS_CHECKED(sched_waking, rs_waits_waking);
	if (rs_wants(config, sched_switch))
		return RS_CHECKED(sched_waking, probe_waking);
	return RS_CHECKED(sched_waking, probe_waking_by_guarded);
}

RS_DEFINE_SOURCES(sched_switch, { .tracepoint_name = "sched_switch", .choose = choose_switch });
RS_DEFINE_SOURCES(sched_blocked_reason,
		  { .tracepoint_name = "sched_switch", .choose = choose_switch });
RS_DEFINE_SOURCES(sched_waking, { .tracepoint_name = "sched_waking", .choose = choose_waking });
RS_DEFINE_SOURCES(sched_wakeup, RS_TRACEPOINT(sched_wakeup, probe_wakeup));
