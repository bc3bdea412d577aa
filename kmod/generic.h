/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic lane: records trace events that have no probe of ours, through perf. */
#ifndef _RINGSIDE_GENERIC_H
#define _RINGSIDE_GENERIC_H

#include <linux/mutex.h>
#include <linux/netlink.h>
#include <linux/workqueue.h>

#include "hotplug.h"
#include "probes/generic.h"

/**
 * struct rs_generic - the generic lane of a recording
 * @lock: guards the counters and @enabled, and can be held for long
 * @list_lock: for changing @events and @count, and for a status to read them
 * @events: in order of adding
 * @count: how many have been added
 * @enabled: the counters are enabled
 * @watching: @watch is registered
 * @watch: notices CPUs that come online; perf drops a CPU's counters when it goes offline
 * @revive: creates new counters for those CPUs
 * @late_cpus: how many have come
 */
struct rs_generic {
	struct mutex lock; /* see above */
	struct mutex list_lock; /* see above */
	struct list_head events;
	unsigned int count;
	bool enabled;
	bool watching;
	struct rs_hotplug_watch watch;
	struct work_struct revive;
	atomic_t late_cpus;
};

bool rs_generic_has_kprobes(struct rs_generic *lane);
void rs_generic_init(struct rs_generic *lane);
int rs_generic_put_status(struct sk_buff *skb, struct rs_generic *lane);
/* Names some of the events that have a BPF program, which can keep them from perf. */
int rs_generic_put_contested(struct sk_buff *skb, struct rs_generic *lane);
/* An event with no counters yet, or an ERR_PTR(). */
struct rs_generic_event *rs_generic_event_create(u32 id, unsigned int flags,
						 struct netlink_ext_ack *extack);

/* The rest can block indefinitely, so only the worker calls them. Adding consumes @event. */
int rs_generic_add(struct rs_generic *lane, struct rs_generic_event *event,
		   struct netlink_ext_ack *extack);
/* Enables the counters, which is slow. Nothing is recorded until rs_generic_start(). */
int rs_generic_enable(struct rs_generic *lane);
void rs_generic_start(struct rs_generic *lane, struct rs_tracer *tr);
/* A grace period later, no sample is still being written. */
void rs_generic_disable(struct rs_generic *lane);
/*
 * Empties the lane. Releasing is slow and a close waits for this, so it releases only a few
 * events, first those that pin a module or a user's probe. The others are moved to @rest.
 */
void rs_generic_release_first(struct rs_generic *lane, struct list_head *rest);
void rs_generic_release_rest(struct list_head *rest);

#endif
