// SPDX-License-Identifier: GPL-2.0-only
/* The scheduler: switches, wake-ups, and why a task blocked. */

#include <linux/mm_types.h>
#include <linux/stacktrace.h>
#include <trace/events/sched.h>

#include "events.h"
#include "recording.h"

/* Our own frames, then the deepest chain of __sched functions, then one. */
#define RS_BLOCKED_FRAMES	12

static_assert(sizeof(struct ringside_switch) +
	      sizeof(struct ringside_waking) <= 20);
static_assert(BIT(RINGSIDE_STATE_BLOCKED - 1) == TASK_UNINTERRUPTIBLE);
static_assert(BIT(RINGSIDE_STATE_DEAD - 1) == EXIT_DEAD);
static_assert(BIT(RINGSIDE_STATE_PREEMPTED - 1) == TASK_REPORT_MAX);

static __always_inline enum ringside_state
leaving_state(bool preempt, struct task_struct *prev, unsigned int prev_state)
{
	if (preempt)
		return RINGSIDE_STATE_PREEMPTED;
	return __task_state_index(prev_state, prev->exit_state);
}

/* What /proc/PID/wchan will say: the first caller outside the scheduler. */
static __always_inline unsigned long
blocking_caller(const struct rs_config *config)
{
	unsigned long frames[RS_BLOCKED_FRAMES];
	bool reached = false;
	unsigned int i, count;

	if (!config->sched_text_end)
		return 0;

	count = stack_trace_save(frames, ARRAY_SIZE(frames), 0);
	for (i = 0; i < count; i++) {
		if (frames[i] >= config->sched_text_start &&
		    frames[i] < config->sched_text_end)
			reached = true;
		else if (reached)
			return frames[i];
	}
	return 0;
}

/* Out of line, to keep its stack frame away from the other switches. */
static noinline void write_blocked(struct rs_recording *rec,
				   struct task_struct *next)
{
	struct ringside_blocked *record;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	record = rs_ring_reserve(ring, RINGSIDE_REC_BLOCKED, sizeof(*record));
	if (record) {
		record->tid = current->pid;
		record->next = ringside_task_word(next->pid, next->prio);
		record->io_wait = current->in_iowait;
		record->caller = blocking_caller(&rec->config);
	}
	rs_ring_leave(ring);
}

RS_DEFINE_PROBE(sched_switch, probe_switch, void *data, bool preempt,
		struct task_struct *prev, struct task_struct *next,
		unsigned int prev_state)
{
	enum ringside_state state = leaving_state(preempt, prev, prev_state);
	struct rs_recording *rec = data;
	struct ringside_switch *record;
	struct rs_ring *ring;

	/* It may be leaving under another tid than it came with. */
	if (unlikely(prev->in_execve))
		rs_recording_name_current(rec);

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	record = rs_ring_reserve(ring, RINGSIDE_REC_SWITCH + state,
				 sizeof(*record));
	if (record)
		record->next = ringside_task_word(next->pid, next->prio);
	rs_ring_leave(ring);

	if (unlikely(state == RINGSIDE_STATE_BLOCKED) && rec->blocked_reasons)
		write_blocked(rec, next);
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

static void probe_waking(void *data, struct task_struct *task)
{
	struct rs_recording *rec = data;
	struct ringside_waking *record;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	record = rs_ring_reserve(ring, RINGSIDE_REC_WAKING + context(),
				 sizeof(*record));
	if (record) {
		record->task = ringside_task_word(task->pid, task->prio);
		record->cpu = task_cpu(task);
	}
	rs_ring_leave(ring);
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
