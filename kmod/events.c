// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>
#include <linux/trace.h>
#include <net/netlink.h>

#include "events.h"
#include "hooks.h"
#include "hotplug.h"
#include "probe.h"

static const struct {
	const char *name;
	unsigned int flags;
	struct rs_source *sources;
} events[] = {
#define RINGSIDE_EVENT(subsystem, name, flags, ...) \
	{ #subsystem "/" #name, flags, rs_##name##_sources },
#include "uapi/events.h"
};

DECLARE_BITMAP(rs_events_available, RINGSIDE_NR_EVENTS) __ro_after_init;

/* A grace period that began after the last probe was detached. */
static unsigned long last_detach;

/* One source, attached to one tracer. */
struct attachment {
	struct list_head node;
	struct rs_tracer *tr;
	const struct rs_source *source;
	void *probe;			/* if the source is a tracepoint */
	union {
		struct rs_hook_set *hooks;
		struct trace_export export;
		struct rs_hotplug_watch watch;
	};
};

#define for_each_source(source, id)						\
	for (source = events[id].sources; source->tracepoint_name || source->hooks || \
	     source->marker || source->hotplug; source++)

int rs_event_find(const char *name)
{
	int id;

	for_each_set_bit(id, rs_events_available, RINGSIDE_NR_EVENTS)
		if (!strcmp(events[id].name, name))
			return id;
	return -ENOENT;
}

void rs_events_add_always(unsigned long *set)
{
	int id;

	for_each_set_bit(id, rs_events_available, RINGSIDE_NR_EVENTS)
		if (events[id].flags & RINGSIDE_ALWAYS)
			__set_bit(id, set);
}

bool rs_events_have_hooks(const unsigned long *set)
{
	const struct rs_source *source;
	int id;

	for_each_set_bit(id, set, RINGSIDE_NR_EVENTS)
		for_each_source(source, id)
			if (source->hooks)
				return true;
	return false;
}

int rs_events_put_names(struct sk_buff *skb, const unsigned long *set)
{
	int id;

	for_each_set_bit(id, set, RINGSIDE_NR_EVENTS)
		if (nla_put_string(skb, RINGSIDE_A_EVENT, events[id].name))
			return -EMSGSIZE;
	return 0;
}

static void on_marker(struct trace_export *export, const void *entry, unsigned int size)
{
	struct attachment *a = container_of(export, struct attachment, export);

	a->source->marker(a->tr, entry, size);
}

static void on_hotplug(struct rs_hotplug_watch *watch, unsigned int cpu, bool online)
{
	struct attachment *a = container_of(watch, struct attachment, watch);

	a->source->hotplug(a->tr, cpu, online);
}

static int connect(struct attachment *a)
{
	if (a->probe)
		return tracepoint_probe_register(a->source->tracepoint, a->probe, a->tr);

	if (a->source->hooks) {
		a->hooks = rs_hooks_attach(a->tr, a->source->hooks);
		return PTR_ERR_OR_ZERO(a->hooks);
	}
	if (a->source->marker) {
		a->export.write = on_marker;
		a->export.flags = TRACE_EXPORT_MARKER;
		return register_ftrace_export(&a->export);
	}
	a->watch.notify = on_hotplug;
	return rs_hotplug_watch(&a->watch);
}

static void disconnect(struct attachment *a)
{
	if (a->probe)
		tracepoint_probe_unregister(a->source->tracepoint, a->probe, a->tr);
	else if (a->source->hooks)
		rs_hooks_detach(a->hooks);
	else if (a->source->marker)
		unregister_ftrace_export(&a->export);
	else
		rs_hotplug_unwatch(&a->watch);
}

static int attach(struct list_head *attached, struct rs_tracer *tr,
		  const struct rs_source *source)
{
	void *probe = source->choose ? source->choose(&tr->config) : source->probe;
	struct attachment *a;
	int err;

	list_for_each_entry(a, attached, node)
		if (probe && a->probe == probe && a->source->tracepoint == source->tracepoint)
			return 0;

	a = kzalloc(sizeof(*a), GFP_KERNEL);
	if (!a)
		return -ENOMEM;
	a->tr = tr;
	a->source = source;
	a->probe = probe;

	err = connect(a);
	if (err)
		kfree(a);
	else
		list_add(&a->node, attached);
	return err;
}

int rs_events_attach(struct list_head *attached, struct rs_tracer *tr)
{
	const struct rs_source *source;
	int id, err = 0;

	/* Registering a probe would wait for this too, but under a global lock. */
	cond_synchronize_rcu(READ_ONCE(last_detach));

	for_each_set_bit(id, tr->config.events, RINGSIDE_NR_EVENTS) {
		if (events[id].flags & RINGSIDE_SWITCHES)
			err = err ?: attach(attached, tr, rs_sched_switch_sources);
		for_each_source(source, id)
			err = err ?: attach(attached, tr, source);
	}
	return err;
}

void rs_events_detach(struct list_head *attached)
{
	struct attachment *a, *next;
	unsigned long grace;

	list_for_each_entry(a, attached, node) {
		disconnect(a);
		WRITE_ONCE(last_detach, get_state_synchronize_rcu());
	}

	/* The other probes run with preemption off, which newer kernels don't await. */
	grace = get_state_synchronize_rcu();
	tracepoint_synchronize_unregister();
	cond_synchronize_rcu(grace);

	list_for_each_entry_safe(a, next, attached, node) {
		if (a->source->hooks)
			kfree(a->hooks);
		kfree(a);
	}
	INIT_LIST_HEAD(attached);
}

void rs_events_count_missed(struct list_head *attached)
{
	struct attachment *a;

	list_for_each_entry(a, attached, node)
		if (a->source->hooks)
			rs_hooks_count_missed(a->hooks);
}

static void __init match_tracepoint(struct tracepoint *tp, void *data)
{
	struct rs_source *source = data;

	if (!strcmp(tp->name, source->tracepoint_name))
		source->tracepoint = tp;
}

static bool __init find_source(struct rs_source *source)
{
	if (source->hooks)
		return rs_hooks_available(source->hooks);
	if (!source->tracepoint_name)
		return true;

	/* Few tracepoints are exported, so go by name. */
	for_each_kernel_tracepoint(match_tracepoint, source);
	return source->tracepoint;
}

/* An event that lacked one of its sources would mislead, so it is not offered. */
void __init rs_events_init(void)
{
	struct rs_source *source;
	int id;

	last_detach = get_state_synchronize_rcu();
	for (id = 0; id < RINGSIDE_NR_EVENTS; id++) {
		bool whole = true;

		for_each_source(source, id)
			whole &= find_source(source);
		__assign_bit(id, rs_events_available, whole);
	}
}
