// SPDX-License-Identifier: GPL-2.0-only
/* The catalogue of fast-lane events, and attaching a recording to them. */

#include <linux/slab.h>
#include <net/netlink.h>

#include "events.h"
#include "hooks.h"
#include "recording.h"
#include "uapi/netlink.h"

/*
 * In the order of attaching. Identity comes first, so that every task in a
 * later record has a name. Hooks are slow to attach, so they come before
 * anything that could fill a ring. Then switches, which later records lean on.
 */
static struct rs_event *const families[] __initconst = {
	rs_filter_events,
	rs_task_events,
	rs_file_events,
	rs_fsync_events,
	rs_throttle_events,
	rs_mapping_events,
	rs_malloc_events,
	rs_slab_events,
	rs_sched_events,
	rs_block_events,
	rs_fault_events,
	rs_hotplug_events,
	rs_idle_events,
	rs_irq_events,
	rs_marker_events,
	rs_off_cpu_events,
	rs_oom_events,
	rs_syscall_events,
	rs_wait_events,
	rs_workqueue_events,
};

/* Those that this kernel has. */
static struct rs_event *events[RS_MAX_EVENTS] __ro_after_init;
static int nr_events __ro_after_init;

u64 rs_event_find(const char *name)
{
	u64 set = 0;
	int i;

	for (i = 0; i < nr_events; i++)
		if (!strcmp(events[i]->name, name))
			set |= BIT_ULL(i);
	return set;
}

u64 rs_events_available(void)
{
	return nr_events ? GENMASK_ULL(nr_events - 1, 0) : 0;
}

u64 rs_events_always(void)
{
	u64 set = 0;
	int i;

	for (i = 0; i < nr_events; i++)
		if (events[i]->always)
			set |= BIT_ULL(i);
	return set;
}

int rs_events_put_names(struct sk_buff *skb, u64 set)
{
	const char *name;

	for (; set; set &= ~rs_event_find(name)) {
		name = events[__ffs64(set)]->name;
		if (nla_put_string(skb, RINGSIDE_A_EVENT, name))
			return -EMSGSIZE;
	}
	return 0;
}

static void *probe_for(const struct rs_event *event, u64 set)
{
	if (event->probe_filtered && set & rs_event_find(RS_FILTER_EVENT))
		return event->probe_filtered;
	if (!(set & rs_event_find("sched/sched_switch")))
		return event->probe_alone ?: event->probe;
	return event->probe;
}

static int attach(struct rs_recording *rec, u64 set, int i)
{
	const struct rs_event *event = events[i];
	void *probe = probe_for(event, set);
	void *attachment = NULL;

	if (probe)
		return tracepoint_probe_register(event->tracepoint, probe, rec);

	if (event->hooks)
		attachment = rs_hooks_attach(rec, event->hooks);
	else if (event->attach)
		attachment = event->attach(rec);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);

	rec->attachments[i] = attachment;
	return 0;
}

static void detach(struct rs_recording *rec, u64 set, int i)
{
	const struct rs_event *event = events[i];
	void *probe = probe_for(event, set);

	if (probe)
		tracepoint_probe_unregister(event->tracepoint, probe, rec);
	else if (event->hooks)
		rs_hooks_detach(rec->attachments[i]);
	else if (event->detach)
		event->detach(rec->attachments[i]);
}

static void detach_first(struct rs_recording *rec, u64 set, int count)
{
	unsigned long grace;
	int i;

	for (i = count - 1; i >= 0; i--)
		if (set & BIT_ULL(i))
			detach(rec, set, i);

	/* The other probes run with preemption off, which newer kernels don't await. */
	grace = get_state_synchronize_rcu();
	tracepoint_synchronize_unregister();
	cond_synchronize_rcu(grace);

	for (i = 0; i < count; i++) {
		kvfree(rec->attachments[i]);
		rec->attachments[i] = NULL;
	}
}

int rs_events_attach(struct rs_recording *rec, u64 set)
{
	int i, err;

	for (i = 0; i < nr_events; i++) {
		err = set & BIT_ULL(i) ? attach(rec, set, i) : 0;
		if (err) {
			detach_first(rec, set, i);
			return err;
		}
	}
	return 0;
}

/* Returns once no CPU is inside a probe of @rec. */
void rs_events_detach(struct rs_recording *rec, u64 set)
{
	detach_first(rec, set, nr_events);
}

static void __init match_tracepoint(struct tracepoint *tp, void *data)
{
	struct rs_event *event = data;

	if (!strcmp(tp->name, event->tracepoint_name))
		event->tracepoint = tp;
}

static bool __init find_source(struct rs_event *event)
{
	if (event->hooks)
		return rs_hooks_available(event->hooks);
	if (event->attach)
		return true;

	/* Few tracepoints are exported, so go by name. */
	for_each_kernel_tracepoint(match_tracepoint, event);
	return event->tracepoint;
}

int __init rs_events_init(void)
{
	struct rs_event *event;
	int i;

	for (i = 0; i < ARRAY_SIZE(families); i++) {
		for (event = families[i]; event && event->name; event++) {
			if (!find_source(event))
				continue;
			if (nr_events == ARRAY_SIZE(events))
				return -E2BIG;
			events[nr_events++] = event;
		}
	}
	return 0;
}
