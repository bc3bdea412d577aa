// SPDX-License-Identifier: GPL-2.0-only
/*
 * Releasing an event's last counter waits for two grace periods, which for
 * every event together comes to a minute. So that is done in the background:
 * first all are disabled, and then those go that keep something else busy.
 */

#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/trace_events.h>
#include <linux/wait.h>

#include "compat/compat.h"
#include "compat/tracing.h"
#include "release.h"

/* Enough for PREEMPT_RT, whose grace periods are never expedited. */
#define RS_OWNER_PATIENCE	(3 * HZ)
/* More events than this cannot be released in that time, so nobody waits. */
#define RS_OWNER_EVENTS_MAX	32
#define RS_YIELD_TIME		(HZ / 10)

static void release_next(struct work_struct *work);

static DEFINE_SPINLOCK(arrivals_lock);
static LIST_HEAD(arrivals);
static LIST_HEAD(disabled);	/* the work's own */
static DECLARE_DELAYED_WORK(releasing, release_next);
static DECLARE_WAIT_QUEUE_HEAD(released);

static atomic_t nr_events;	/* allocated, whether in use or waiting */
static atomic_t nr_holding;	/* waiting, and holding an owner */
static unsigned long yielded_at;

static bool holds_owner(const struct rs_generic_event *event)
{
	return event->call &&
	       (event->call->flags & TRACE_EVENT_FL_DYNAMIC || rs_call_module(event->call));
}

struct rs_generic_event *rs_release_alloc(struct netlink_ext_ack *extack)
{
	size_t each = num_possible_cpus() * sizeof(struct perf_event);
	struct rs_generic_event *event = NULL;

	if (atomic_inc_return(&nr_events) > totalram_pages() / 16 * PAGE_SIZE / each) {
		NL_SET_ERR_MSG(extack, "generic events may take a sixteenth of the memory");
	} else {
		event = kzalloc(struct_size(event, counters, nr_cpu_ids),
				GFP_KERNEL_ACCOUNT);
		if (!event)
			NL_SET_ERR_MSG(extack, "out of memory");
	}

	if (!event)
		atomic_dec(&nr_events);
	return event;
}

static void disable_arrivals(void)
{
	struct rs_generic_event *event, *next;
	LIST_HEAD(batch);
	int cpu;

	spin_lock(&arrivals_lock);
	list_splice_init(&arrivals, &batch);
	spin_unlock(&arrivals_lock);

	list_for_each_entry_safe(event, next, &batch, node) {
		for_each_possible_cpu(cpu)
			if (event->counters[cpu])
				perf_event_disable(event->counters[cpu]);

		if (holds_owner(event))
			list_move(&event->node, &disabled);
		else
			list_move_tail(&event->node, &disabled);
		cond_resched();
	}
}

static void release_now(struct rs_generic_event *event)
{
	bool held = holds_owner(event);
	int cpu;

	for_each_possible_cpu(cpu)
		if (event->counters[cpu])
			perf_event_release_kernel(event->counters[cpu]);
	list_del(&event->node);
	kfree_rcu(event, rcu);

	atomic_sub(held, &nr_holding);
	atomic_dec(&nr_events);
	wake_up_all(&released);
}

/* One event at a time, so that new arrivals are disabled without delay. */
static void release_next(struct work_struct *work)
{
	/* A release holds event_mutex, which other tracers want too. */
	unsigned long delay = !atomic_read(&nr_holding);

	disable_arrivals();
	if (list_empty(&disabled))
		return;

	if (jiffies - READ_ONCE(yielded_at) < RS_YIELD_TIME && !atomic_read(&nr_holding))
		delay = RS_YIELD_TIME;
	else
		release_now(list_first_entry(&disabled, struct rs_generic_event, node));
	queue_delayed_work(system_dfl_wq, &releasing, delay);
}

bool rs_release(struct rs_generic_event *event)
{
	bool holds = holds_owner(event);

	atomic_add(holds, &nr_holding);
	spin_lock(&arrivals_lock);
	list_add_tail(&event->node, &arrivals);
	spin_unlock(&arrivals_lock);

	mod_delayed_work(system_dfl_wq, &releasing, 0);
	return holds;
}

void rs_release_wait_for_owners(void)
{
	if (atomic_read(&nr_holding) <= RS_OWNER_EVENTS_MAX)
		wait_event_timeout(released, !atomic_read(&nr_holding),
				   RS_OWNER_PATIENCE);
}

void rs_release_yield(void)
{
	WRITE_ONCE(yielded_at, jiffies);
}

void rs_release_finish(void)
{
	/* Idle, because this can take longer than a task may seem hung. */
	wait_event_idle(released, !atomic_read(&nr_events));
	cancel_delayed_work_sync(&releasing);
}
