// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generic lane: any trace event, through exported interfaces alone. A perf
 * counter hands us each record, and tracefs's own settings are left alone.
 *
 * Counters are slow to enable and slower to release, so they run for longer
 * than the recording does, and starting and stopping only open and shut a gate.
 */

#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/trace_events.h>
#include <net/netlink.h>

#include "compat/tracing.h"
#include "generic.h"

/* What a status reply has room for, beside the rest. */
#define RS_STATUS_NAMES_SIZE	6144
#define RS_STATUS_MODULES_SIZE	6144
#define RS_CONTESTED_MAX	8

/*
 * Releasing an event takes two grace periods, which for every event together come
 * to a minute. A close waits for the events that keep a module or a user's probe
 * busy, and for the others, only if there are no more of them than this.
 */
#define RS_AWAITED_HOLDERS	32
#define RS_AWAITED_OTHERS	16
/* A release holds event_mutex, so the rest make way for a recording that starts. */
#define RS_YIELD_MS		100

static atomic_t nr_events;	/* of all recordings, until they are released */
static unsigned long last_made;	/* when a counter was, in jiffies */

struct rs_generic_event *rs_generic_event_create(u32 id, unsigned int flags,
						 struct netlink_ext_ack *extack)
{
	size_t each = num_possible_cpus() * sizeof(struct perf_event);
	struct rs_generic_event *event = NULL;

	if (atomic_inc_return(&nr_events) > totalram_pages() / 16 * PAGE_SIZE / each) {
		NL_SET_ERR_MSG(extack, "generic events may take a sixteenth of the memory");
	} else {
		event = kzalloc(struct_size(event, counters, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
		if (!event)
			NL_SET_ERR_MSG(extack, "out of memory");
	}
	if (!event) {
		atomic_dec(&nr_events);
		return ERR_PTR(-ENOMEM);
	}

	event->id = id;
	event->flags = flags;
	INIT_LIST_HEAD(&event->node);
	return event;
}

static void release_event(struct rs_generic_event *event)
{
	int cpu;

	rs_wait_out_srcu_stall();
	for_each_possible_cpu(cpu)
		if (event->counters[cpu])
			perf_event_release_kernel(event->counters[cpu]);
	list_del(&event->node);
	kfree_rcu(event, rcu);
	atomic_dec(&nr_events);
}

/* Worked out here: a reader that named the offsets could read any address. */
static void find_strings(struct rs_generic_event *event)
{
	const struct trace_event_fields *field = event->call->class->fields_array;
	unsigned int offset = sizeof(struct trace_entry);

	/* Users define these, types and all. */
	if (!field || event->call->flags & TRACE_EVENT_FL_DYNAMIC)
		return;

	for (; field->type && field->type != TRACE_FUNCTION_TYPE; field++) {
		offset = ALIGN(offset, field->align);
		if ((!strcmp(field->type, "const char *") ||
		     !strcmp(field->type, "char *")) &&
		    event->nr_strings < RS_MAX_STRINGS)
			event->strings[event->nr_strings++] = offset;
		offset += field->size;
	}
}

static struct perf_event *make_counter(struct rs_generic_event *event, int cpu, bool enabled)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = event->id,
		.disabled = !enabled,
		.sample_period = 1,
		/* Without the period, sched_stat_* fire for each nanosecond. */
		.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,
	};

	WRITE_ONCE(last_made, jiffies);
	return perf_event_create_kernel_counter(&attr, cpu, NULL, rs_generic_sample, event);
}

/* perf drops a CPU's counters for good when it goes offline. */
static void revive_counters(struct rs_generic_event *event, bool enabled)
{
	struct perf_event *counter;
	int cpu;

	for_each_online_cpu(cpu) {
		counter = event->counters[cpu];
		if (counter && READ_ONCE(counter->attach_state) & PERF_ATTACH_CONTEXT)
			continue;

		/* The new one first: the old one may be what holds the event. */
		counter = make_counter(event, cpu, enabled);
		if (IS_ERR(counter))
			continue;
		swap(counter, event->counters[cpu]);
		if (counter)
			perf_event_release_kernel(counter);
	}
}

static void revive(struct work_struct *work)
{
	struct rs_generic *lane = container_of(work, struct rs_generic, revive);
	struct rs_generic_event *event;

	mutex_lock(&lane->lock);
	list_for_each_entry(event, &lane->events, node) {
		revive_counters(event, lane->enabled);
		cond_resched();
	}
	mutex_unlock(&lane->lock);
}

/* Making a counter takes event_mutex, which nests outside the hotplug lock. */
static void on_hotplug(struct rs_hotplug_watch *watch, unsigned int cpu,
		       bool online)
{
	struct rs_generic *lane = container_of(watch, struct rs_generic, watch);

	if (online) {
		atomic_inc(&lane->late_cpus);
		queue_work(system_dfl_wq, &lane->revive);
	}
}

static int make_counters(struct rs_generic_event *event)
{
	struct perf_event *counter;
	int cpu;

	for_each_possible_cpu(cpu) {
		if (!cpu_online(cpu))
			continue;
		counter = make_counter(event, cpu, false);
		if (IS_ERR(counter) && PTR_ERR(counter) != -ENODEV)
			return PTR_ERR(counter);
		if (!IS_ERR(counter)) {
			event->counters[cpu] = counter;
			event->call = counter->tp_event;
		}
	}
	return event->call ? 0 : -ENODEV;
}

static void explain(int err, struct netlink_ext_ack *extack)
{
	if (err == -ENOMEM)
		NL_SET_ERR_MSG(extack, "out of memory");
	else if (err == -ENOENT)
		NL_SET_ERR_MSG(extack, "no event has that id");
	else if (!perfmon_capable())
		NL_SET_ERR_MSG(extack, "the generic lane needs CAP_PERFMON");
	else
		NL_SET_ERR_MSG(extack, "the kernel does not let it be sampled");
}

static bool has_event(struct rs_generic *lane, const struct rs_generic_event *new)
{
	struct rs_generic_event *event;

	list_for_each_entry(event, &lane->events, node)
		if (event->id == new->id && !((event->flags ^ new->flags) & RS_GENERIC_TRIGGER))
			return true;
	return false;
}

static int add(struct rs_generic *lane, struct rs_generic_event *event,
	       struct netlink_ext_ack *extack)
{
	int err;

	if (has_event(lane, event)) {
		NL_SET_ERR_MSG(extack, "the recording has that event already");
		return -EEXIST;
	}

	/* Before any counter, so that no CPU comes online unnoticed. */
	if (!lane->watching) {
		err = rs_hotplug_watch(&lane->watch);
		if (err) {
			NL_SET_ERR_MSG(extack, "cannot watch for CPUs");
			return err;
		}
		lane->watching = true;
	}

	err = make_counters(event);
	if (err) {
		/* perf gives either, by its version. */
		err = err == -EINVAL ? -ENOENT : err;
		explain(err, extack);
		return err;
	}

	find_strings(event);
	mutex_lock(&lane->list_lock);
	list_add_tail(&event->node, &lane->events);
	lane->count++;
	mutex_unlock(&lane->list_lock);
	return 0;
}

int rs_generic_add(struct rs_generic *lane, struct rs_generic_event *event,
		   struct netlink_ext_ack *extack)
{
	int err;

	mutex_lock(&lane->lock);
	err = add(lane, event, extack);
	mutex_unlock(&lane->lock);
	if (err)
		release_event(event);
	return err;
}

struct enabler {
	struct work_struct work;
	struct rs_generic *lane;
	int cpu;
};

static void enable_cpu(struct work_struct *work)
{
	struct enabler *enabler = container_of(work, struct enabler, work);
	struct rs_generic_event *event;

	list_for_each_entry(event, &enabler->lane->events, node) {
		if (event->counters[enabler->cpu])
			perf_event_enable(event->counters[enabler->cpu]);
		cond_resched();
	}
}

/*
 * Each enabling reschedules all of a CPU's counters, so the CPUs are done in
 * parallel. perf reaches a CPU by interrupt, and the works are unbound, so nothing
 * has to be scheduled on a CPU that a real-time task may own.
 */
int rs_generic_enable(struct rs_generic *lane)
{
	struct enabler *all;
	int cpu;

	if (list_empty(&lane->events))
		return 0;
	all = kvcalloc(nr_cpu_ids, sizeof(*all), GFP_KERNEL);
	if (!all)
		return -ENOMEM;

	mutex_lock(&lane->lock);
	for_each_possible_cpu(cpu) {
		all[cpu].lane = lane;
		all[cpu].cpu = cpu;
		INIT_WORK(&all[cpu].work, enable_cpu);
		queue_work(system_dfl_wq, &all[cpu].work);
	}
	for_each_possible_cpu(cpu)
		flush_work(&all[cpu].work);
	lane->enabled = true;
	mutex_unlock(&lane->lock);

	kvfree(all);
	return 0;
}

static void set_gates(struct rs_generic *lane, struct rs_tracer *tr)
{
	struct rs_generic_event *event;

	list_for_each_entry(event, &lane->events, node)
		/* Pairs with rs_generic_sample(), and publishes the strings. */
		smp_store_release(&event->tr, tr);
}

void rs_generic_start(struct rs_generic *lane, struct rs_tracer *tr)
{
	set_gates(lane, tr);
}

void rs_generic_disable(struct rs_generic *lane)
{
	struct rs_generic_event *event;
	int cpu;

	set_gates(lane, NULL);

	mutex_lock(&lane->lock);
	lane->enabled = false;
	list_for_each_entry(event, &lane->events, node) {
		for_each_possible_cpu(cpu)
			if (event->counters[cpu])
				perf_event_disable(event->counters[cpu]);
		cond_resched();
	}
	mutex_unlock(&lane->lock);
}

static struct module *module_of(const struct rs_generic_event *event)
{
	return rs_call_module(event->call);
}

static bool is_first_of_module(struct rs_generic *lane,
			       struct rs_generic_event *event)
{
	struct module *module = module_of(event);

	list_for_each_entry_continue_reverse(event, &lane->events, node)
		if (module_of(event) == module)
			return false;
	return true;
}

static int put_name(struct sk_buff *skb, struct trace_event_call *call)
{
	char name[RINGSIDE_EVENT_NAME_MAX + 1];

	snprintf(name, sizeof(name), "%s/%s", call->class->system,
		 trace_event_name(call));
	return nla_put_string(skb, RINGSIDE_A_EVENT, name);
}

int rs_generic_put_status(struct sk_buff *skb, struct rs_generic *lane)
{
	struct rs_generic_event *event;
	unsigned int limit;
	int err = 0;

	mutex_lock(&lane->list_lock);
	limit = skb->len + RS_STATUS_NAMES_SIZE;
	list_for_each_entry(event, &lane->events, node)
		if (skb->len < limit && !(event->flags & RS_GENERIC_TRIGGER))
			err = err ?: put_name(skb, event->call);

	limit = skb->len + RS_STATUS_MODULES_SIZE;
	list_for_each_entry(event, &lane->events, node)
		if (skb->len < limit && module_of(event) &&
		    is_first_of_module(lane, event))
			err = err ?: nla_put_string(skb, RINGSIDE_A_MODULE,
						    module_of(event)->name);

	err = err ?: nla_put_u32(skb, RINGSIDE_A_GENERIC_EVENTS, lane->count);
	mutex_unlock(&lane->list_lock);
	return err;
}

bool rs_generic_has_kprobes(struct rs_generic *lane)
{
	struct rs_generic_event *event;
	bool found = false;

	mutex_lock(&lane->list_lock);
	list_for_each_entry(event, &lane->events, node)
		found |= !!(event->call->flags & TRACE_EVENT_FL_KPROBE);
	mutex_unlock(&lane->list_lock);
	return found;
}

int rs_generic_put_contested(struct sk_buff *skb, struct rs_generic *lane)
{
	struct rs_generic_event *event;
	int count = 0, err = 0;

	mutex_lock(&lane->list_lock);
	list_for_each_entry(event, &lane->events, node)
		if (rcu_access_pointer(event->call->prog_array) && count++ < RS_CONTESTED_MAX)
			err = err ?: put_name(skb, event->call);
	mutex_unlock(&lane->list_lock);
	return err;
}

void rs_generic_init(struct rs_generic *lane)
{
	mutex_init(&lane->lock);
	mutex_init(&lane->list_lock);
	INIT_LIST_HEAD(&lane->events);
	INIT_WORK(&lane->revive, revive);
	lane->watch.notify = on_hotplug;
}

static void release_all(struct list_head *events)
{
	while (!list_empty(events))
		release_event(list_first_entry(events, struct rs_generic_event, node));
}

void rs_generic_release_first(struct rs_generic *lane, struct list_head *rest)
{
	struct rs_generic_event *event, *next;
	unsigned int nr_holders = 0;
	LIST_HEAD(holders);

	if (lane->watching)
		rs_hotplug_unwatch(&lane->watch);
	cancel_work_sync(&lane->revive);

	/* Only a status can still be looking. */
	mutex_lock(&lane->list_lock);
	list_for_each_entry_safe(event, next, &lane->events, node) {
		bool holds = event->call->flags & TRACE_EVENT_FL_DYNAMIC || module_of(event);

		list_move_tail(&event->node, holds ? &holders : rest);
		nr_holders += holds;
	}
	mutex_unlock(&lane->list_lock);

	if (nr_holders > RS_AWAITED_HOLDERS) {
		list_splice(&holders, rest);
		return;
	}
	release_all(&holders);
	if (lane->count - nr_holders <= RS_AWAITED_OTHERS)
		release_all(rest);
}

void rs_generic_release_rest(struct list_head *rest)
{
	while (!list_empty(rest)) {
		if (jiffies - READ_ONCE(last_made) < msecs_to_jiffies(RS_YIELD_MS))
			schedule_timeout_idle(msecs_to_jiffies(RS_YIELD_MS));
		release_event(list_first_entry(rest, struct rs_generic_event, node));
		/* Other tracers want event_mutex too. */
		schedule_timeout_idle(1);
	}
}
