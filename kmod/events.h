/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _RINGSIDE_EVENTS_H
#define _RINGSIDE_EVENTS_H

#include <linux/skbuff.h>
#include <linux/tracepoint.h>

#include "compat/compat.h"
#include "compat/tracepoints.h"

struct rs_hook;
struct rs_recording;

#define RS_MAX_EVENTS	BITS_PER_TYPE(u64)

/**
 * struct rs_event - a fast-lane event, or one of the sources that make it up
 * @name: as in tracefs, subsystem/event; neighbours may share it
 * @tracepoint_name: where its probes attach, if it comes from a tracepoint
 * @probe: called with the recording as its data
 * @probe_alone: used instead, if set, in a recording without switches
 * @probe_filtered: used instead, if set, in a recording with a filter
 * @hooks: else, the functions that it comes from
 * @attach: else, starts it; returns memory that kvfree() takes, or an ERR_PTR()
 * @detach: ends what @attach started, and need not wait for running probes
 * @always: recorded whether or not it was asked for
 * @tracepoint: found at load time; NULL if this kernel lacks it
 */
struct rs_event {
	const char *name;
	const char *tracepoint_name;
	void *probe;
	void *probe_alone;
	void *probe_filtered;
	const struct rs_hook *hooks;
	void *(*attach)(struct rs_recording *rec);
	void (*detach)(void *attachment);
	bool always;
	struct tracepoint *tracepoint;
};

/* Registering by name checks no types, so have the compiler do it here. */
#define RS_CHECKED(tp, fn) \
	__builtin_choose_expr(sizeof((check_trace_callback_type_##tp(fn), 0)), \
			      fn, NULL)

#define RS_PROBE(tp, fn)	.tracepoint_name = #tp, .probe = RS_CHECKED(tp, fn)
#define RS_EVENT(subsystem, tp, fn) .name = #subsystem "/" #tp, RS_PROBE(tp, fn)

/*
 * One table for each file in probes/, ended by an empty entry. It is NULL if the
 * build has left that file out.
 */
extern struct rs_event __weak rs_block_events[], rs_fault_events[],
	rs_file_events[], rs_filter_events[], rs_fsync_events[], rs_hotplug_events[],
	rs_idle_events[], rs_irq_events[], rs_malloc_events[], rs_mapping_events[],
	rs_marker_events[], rs_off_cpu_events[], rs_oom_events[], rs_sched_events[],
	rs_slab_events[], rs_syscall_events[], rs_task_events[],
	rs_throttle_events[], rs_wait_events[], rs_workqueue_events[];

/* A set of events is a u64, in which each has the bits that this returns. */
u64 rs_event_find(const char *name);
u64 rs_events_available(void);
u64 rs_events_always(void);
int rs_events_put_names(struct sk_buff *skb, u64 set);

int rs_events_attach(struct rs_recording *rec, u64 set);
void rs_events_detach(struct rs_recording *rec, u64 set);

int rs_events_init(void);

#endif
