// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timing each task's waits, for triggers and for the off-CPU profile.
 *
 * A task takes a slot in the table when it is first seen, and keeps it until it
 * dies. If its bucket is full, each wait that goes untimed is counted as lost.
 *
 * The profile samples a task's stacks when its wait ends. They are the same as when
 * it began, and by then its length is known, so short waits cost no copy. The switch
 * comes too early for that, with the old task still current. But it has interrupts
 * off, so one that it raises arrives as the new task turns them on, before that has
 * left the scheduler.
 */

#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "probes/kinds.h"
#include "probes/pinned.h"
#include "probes/stack.h"
#include "probes/trigger.h"
#include "probes/timing.h"

static u32 *bucket_of(struct rs_timing *timing, u32 tid)
{
	return timing->tids + tid % RS_TIMING_BUCKETS * RS_TIMING_WAYS;
}

static struct rs_wait *find_wait(struct rs_timing *timing, u32 tid)
{
	u32 *bucket = bucket_of(timing, tid);
	int way;

	for (way = 0; way < RS_TIMING_WAYS; way++)
		if (READ_ONCE(bucket[way]) == tid)
			return &timing->slots[bucket + way - timing->tids];
	return NULL;
}

/* The scheduler's locks keep two CPUs from adding the same task. */
static struct rs_wait *add_wait(struct rs_tracer *tr, struct task_struct *task)
{
	struct rs_timing *timing = tr->timing;
	u32 *bucket = bucket_of(timing, task->pid);
	int way;

	for (way = 0; way < RS_TIMING_WAYS; way++)
		if (!READ_ONCE(bucket[way]) && !cmpxchg(&bucket[way], 0, task->pid))
			return &timing->slots[bucket + way - timing->tids];

	WRITE_ONCE(timing->overflowed, true);
	rs_stack_drop(tr);
	return NULL;
}

static void remove_wait(struct rs_timing *timing, struct rs_wait *wait)
{
	*wait = (struct rs_wait){};
	/* Pairs with the cmpxchg() in add_wait(), so that the next holder finds zeroes. */
	smp_store_release(&timing->tids[wait - timing->slots], 0);
}

static bool is_selected(struct rs_tracer *tr, struct task_struct *task)
{
	return !rs_is_reader(tr, task) &&
	       rs_filter_selects(&tr->config.filter, task, task_cpu(task));
}

u64 rs_timing_try(struct rs_tracer *tr, struct task_struct *task, u64 timed, u64 now)
{
	struct rs_firing firing;

	if (!rs_timing_is_due(tr, timed, now, RUNNABLE, RUNNABLE) &&
	    !rs_timing_is_due(tr, timed, now, BLOCKED, BLOCKED))
		return 0;

	firing = (struct rs_firing){
		.kind = timed & RS_TIMED_BLOCKED ? RINGSIDE_TRIGGER_BLOCKED :
						   RINGSIDE_TRIGGER_RUNNABLE,
		.waited = rs_timing_waited(timed, now),
	};
	rs_trigger_fire(tr, task, &firing);
	return timed & (RS_TIMED_RUNNABLE | RS_TIMED_BLOCKED);
}

static void begin_timing(struct rs_tracer *tr, struct rs_wait *wait,
			 struct task_struct *task, u64 flags, u64 now)
{
	if (flags && is_selected(tr, task))
		WRITE_ONCE(wait->timed, (now & ~RS_TIMED_FLAGS) | flags);
}

static void end_timing(struct rs_tracer *tr, struct rs_wait *wait,
		       struct task_struct *task, u64 now)
{
	u64 timed = READ_ONCE(wait->timed);

	WRITE_ONCE(wait->timed, 0);
	if (timed)
		rs_timing_try(tr, task, timed, now);
}

/* Any other sleep of a kernel thread is for want of work. */
static u64 flags_of_state(struct rs_tracer *tr, struct task_struct *task, unsigned int state)
{
	u64 kind = rs_has_trigger(&tr->config, WAIT) ? RS_TIMED_KIND : 0;

	if (state == TASK_RUNNING)
		return RS_TIMED_RUNNABLE;
	if (__task_state_index(state, 0) == RINGSIDE_STATE_BLOCKED)
		return RS_TIMED_BLOCKED | kind;
	return task->flags & PF_KTHREAD || state & TASK_NOLOAD ? 0 : kind;
}

/* An idle kernel thread waits for nothing. */
static bool is_asleep(struct rs_tracer *tr, struct task_struct *task, unsigned int state)
{
	return state & (TASK_NORMAL | __TASK_STOPPED | __TASK_TRACED) &&
	       !(state & TASK_NOLOAD) && is_selected(tr, task);
}

void rs_timing_arrive(struct irq_work *work)
{
	struct rs_arrival *arrival = container_of(work, struct rs_arrival, work);
	const struct rs_config *config = &arrival->tr->config;
	struct rs_sample sample = {
		.type = RINGSIDE_REC_SAMPLE_WAIT,
		.from = config->sched_text_start,
		.range = config->sched_text_end - config->sched_text_start,
		.weight = arrival->waited,
		.waker = arrival->waker,
	};

	if (arrival->task == current)
		rs_stack_write(arrival->tr, &sample);
	else
		rs_stack_drop(arrival->tr);
	arrival->task = NULL;
}

static void end_sleep(struct rs_tracer *tr, struct rs_wait *wait, struct task_struct *task)
{
	u64 slept = READ_ONCE(wait->slept);
	int cpu = smp_processor_id();
	struct rs_arrival *arrival;
	s64 waited;

	if (!slept)
		return;
	WRITE_ONCE(wait->slept, 0);

	waited = ktime_get_boot_fast_ns() - slept;
	if (waited <= 0 || waited < tr->config.profile.min_wait || !cpu_active(cpu))
		return;

	arrival = &tr->timing->arrivals[cpu];
	if (arrival->task)
		rs_stack_drop(tr);
	arrival->task = task;
	arrival->waited = waited;
	arrival->waker = READ_ONCE(wait->waker);
	irq_work_queue(&arrival->work);
}

static void leave_cpu(struct rs_tracer *tr, struct task_struct *task, unsigned int state,
		      u64 now)
{
	struct rs_wait *wait = find_wait(tr->timing, task->pid);

	/* Not only at its last switch: a dead leader's tid can pass to a thread that execs. */
	if (task->exit_state) {
		if (wait)
			remove_wait(tr->timing, wait);
		return;
	}

	wait = wait ?: add_wait(tr, task);
	if (!wait)
		return;

	if (rs_wants(&tr->config, off_cpu))
		WRITE_ONCE(wait->slept, is_asleep(tr, task, state) ? ktime_get_boot_fast_ns() : 0);
	if (rs_wants(&tr->config, wait_triggers))
		begin_timing(tr, wait, task, flags_of_state(tr, task, state), now);
}

RS_DEFINE_PROBE(probe_switch, SPACES,
		TP_PROTO(struct task_struct *prev, struct task_struct *next, unsigned int state),
		TP_ARGS(prev, next, state))
{
	u64 now = rs_wants(&tr->config, wait_triggers) ? ktime_get_mono_fast_ns() : 0;
	struct rs_wait *wait = next->pid ? find_wait(tr->timing, next->pid) : NULL;

	if (prev->pid)
		leave_cpu(tr, prev, state, now);
	if (wait) {
		end_timing(tr, wait, next, now);
		end_sleep(tr, wait, next);
	}
}

void rs_timing_switch(struct rs_tracer *tr, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	probe_switch_guarded(tr, prev, next, preempt ? TASK_RUNNING : prev_state);
}

RS_DEFINE_PROBE(probe_waking, SPACES, TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	/* In this order: once it is off its CPU, its switch has added it. */
	bool off_cpu = task->pid && rs_task_is_off_cpu(task);
	struct rs_wait *wait = task->pid ? find_wait(tr->timing, task->pid) : NULL;

	/* It has not run since the start, which is as far back as we know. */
	if (!wait && off_cpu && !task->exit_state && !READ_ONCE(tr->timing->overflowed)) {
		wait = add_wait(tr, task);
		if (wait && is_asleep(tr, task, rs_task_state(task)))
			WRITE_ONCE(wait->slept, tr->timing->start);
	}
	if (wait)
		WRITE_ONCE(wait->waker, in_task() ? current->pid : RINGSIDE_WOKEN_BY_IRQ);
}

/* A task can be woken before it has left its CPU, or while it waits for one. */
RS_DEFINE_PROBE(probe_wakeup, SPACES, TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	struct rs_wait *wait;
	u64 timed, now;

	if (!task->pid || task->exit_state || !rs_task_is_off_cpu(task))
		return;

	wait = find_wait(tr->timing, task->pid) ?: add_wait(tr, task);
	timed = wait ? READ_ONCE(wait->timed) : 0;
	if (!wait || timed & RS_TIMED_RUNNABLE)
		return;

	now = ktime_get_mono_fast_ns();
	end_timing(tr, wait, task, now);
	begin_timing(tr, wait, task, RS_TIMED_RUNNABLE, now);
}

/* Only now, under its pi_lock, can the task's wait be described. */
RS_DEFINE_PROBE(probe_kind, SPACES, TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	struct rs_wait *wait = task->pid ? find_wait(tr->timing, task->pid) : NULL;
	u64 timed = wait ? READ_ONCE(wait->timed) : 0;
	u64 now = timed & RS_TIMED_KIND ? ktime_get_mono_fast_ns() : 0;

	if (rs_timing_is_due(tr, timed, now, KIND, WAIT) && rs_task_is_pinned(task))
		rs_kinds_try(tr, task, rs_timing_waited(timed, now), true);
}

/* A thread that execs takes its leader's tid, and nothing dies under its old one. */
RS_DEFINE_PROBE(probe_exec, SPACES,
		TP_PROTO(struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm),
		TP_ARGS(task, old_pid, bprm))
{
	struct rs_wait *wait = old_pid != task->pid ? find_wait(tr->timing, old_pid) : NULL;

	if (wait)
		remove_wait(tr->timing, wait);
}

RS_DEFINE_SOURCES(off_cpu, RS_TRACEPOINT(sched_process_exec, probe_exec),
		  RS_TRACEPOINT(sched_waking, probe_waking));
RS_DEFINE_SOURCES(wait_triggers, RS_TRACEPOINT(sched_process_exec, probe_exec),
		  RS_TRACEPOINT(sched_wakeup, probe_wakeup),
		  RS_TRACEPOINT(sched_wakeup_new, probe_wakeup));
RS_DEFINE_SOURCES(kind_triggers, RS_TRACEPOINT(sched_waking, probe_kind));
