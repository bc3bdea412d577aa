// SPDX-License-Identifier: GPL-2.0-only
/*
 * The stacks of tasks that have waited long. They are the same when a wait ends
 * as when it began, and by then its length is known, so short waits cost no copy.
 *
 * The switch comes too early for that, with the old task still current. But it
 * has interrupts off, so one that it raises arrives as the new task turns them
 * on, before that has left the scheduler.
 */

#include <linux/slab.h>
#include <trace/events/sched.h>

#include "events.h"
#include "recording.h"
#include "stack.h"
#include "uapi/profile.h"

#define RS_OFF_CPU_EVENT	"ringside/off_cpu"
#define RS_NR_SLEEPERS		BIT(16)

/* By tid. Of two tasks that wait at once in a slot, the earlier is missed. */
struct sleeper {
	u64 since;	/* or 0 */
	u32 tid;	/* 0 until the slot is first used */
	u32 waker;
};

struct arrival {
	struct irq_work work;
	struct rs_recording *rec;
	struct task_struct *task;	/* or NULL; only compared */
	u64 waited;
	u32 waker;
} ____cacheline_aligned;

struct rs_sleepers {
	u64 start;
	struct sleeper slots[RS_NR_SLEEPERS];
	struct arrival arrivals[];
};

static struct sleeper *slot_of(struct rs_recording *rec, struct task_struct *task)
{
	return &rec->config.profile.sleepers->slots[task->pid % RS_NR_SLEEPERS];
}

static void on_arrival(struct irq_work *work)
{
	struct arrival *arrival = container_of(work, struct arrival, work);
	const struct rs_config *config = &arrival->rec->config;
	struct rs_sample sample = {
		.type = RINGSIDE_REC_SAMPLE_WAIT,
		.from = config->sched_text_start,
		.range = config->sched_text_end - config->sched_text_start,
		.weight = arrival->waited,
		.waker = arrival->waker,
	};

	if (arrival->task == current)
		rs_stack_write(arrival->rec, &sample);
	else
		rs_stack_drop(arrival->rec);
	arrival->task = NULL;
}

static void end_wait(struct rs_recording *rec, struct task_struct *task)
{
	struct rs_profile *profile = &rec->config.profile;
	struct sleeper *slot = slot_of(rec, task);
	u64 since = READ_ONCE(slot->since);
	int cpu = smp_processor_id();
	struct arrival *arrival;
	s64 waited;

	if (!since || READ_ONCE(slot->tid) != task->pid)
		return;
	WRITE_ONCE(slot->since, 0);

	waited = ktime_get_boot_fast_ns() - since;
	if (waited <= 0 || waited < profile->min_wait || !cpu_active(cpu))
		return;

	arrival = &profile->sleepers->arrivals[cpu];
	if (arrival->task)
		rs_stack_drop(rec);
	arrival->task = task;
	arrival->waited = waited;
	arrival->waker = READ_ONCE(slot->waker);
	irq_work_queue(&arrival->work);
}

/* An idle kernel thread waits for nothing. */
static bool is_waiting(struct rs_recording *rec, struct task_struct *task,
		       unsigned int state)
{
	return state & (TASK_NORMAL | __TASK_STOPPED | __TASK_TRACED) &&
	       !(state & TASK_NOLOAD) && !rs_recording_is_reader(rec, task) &&
	       rs_filter_selects(&rec->config.filter, task, task_cpu(task));
}

RS_DEFINE_PROBE(sched_switch, probe_switch, void *rec, bool preempt,
		struct task_struct *prev, struct task_struct *next,
		unsigned int prev_state)
{
	struct sleeper *slot = slot_of(rec, prev);

	if (prev->pid) {
		WRITE_ONCE(slot->tid, prev->pid);
		WRITE_ONCE(slot->since, !preempt && is_waiting(rec, prev, prev_state) ?
					ktime_get_boot_fast_ns() : 0);
	}
	if (next->pid)
		end_wait(rec, next);
}

static bool is_off_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with finish_task(), which follows probe_switch(). */
	return !smp_load_acquire(&task->on_cpu);
#else
	return task != current;
#endif
}

static void probe_waking(void *data, struct task_struct *task)
{
	struct rs_recording *rec = data;
	struct sleeper *slot = slot_of(rec, task);

	/* It has not run since the start, which is as far back as we know. */
	if (is_off_cpu(task) && !READ_ONCE(slot->tid)) {
		WRITE_ONCE(slot->tid, task->pid);
		if (is_waiting(rec, task, rs_task_state(task)))
			WRITE_ONCE(slot->since, rec->config.profile.sleepers->start);
	}
	if (READ_ONCE(slot->tid) == task->pid)
		WRITE_ONCE(slot->waker, in_task() ? current->pid : RINGSIDE_WOKEN_BY_IRQ);
}

static void *attach(struct rs_recording *rec)
{
	struct rs_sleepers *sleepers;
	int cpu;

	sleepers = kvzalloc(struct_size(sleepers, arrivals, nr_cpu_ids),
			    GFP_KERNEL_ACCOUNT);
	if (!sleepers)
		return ERR_PTR(-ENOMEM);

	for_each_possible_cpu(cpu) {
		sleepers->arrivals[cpu].work = IRQ_WORK_INIT_HARD(on_arrival);
		sleepers->arrivals[cpu].rec = rec;
	}
	sleepers->start = ktime_get_boottime_ns();
	rec->config.profile.sleepers = sleepers;
	return sleepers;
}

static void detach(void *attachment)
{
	struct rs_sleepers *sleepers = attachment;
	int cpu;

	tracepoint_synchronize_unregister();
	for_each_possible_cpu(cpu)
		irq_work_sync(&sleepers->arrivals[cpu].work);
}

struct rs_event rs_off_cpu_events[] = {
	{ .name = RS_OFF_CPU_EVENT, .attach = attach, .detach = detach },
	{ .name = RS_OFF_CPU_EVENT, RS_PROBE(sched_switch, probe_switch) },
	{ .name = RS_OFF_CPU_EVENT, RS_PROBE(sched_waking, probe_waking) },
	{}
};
