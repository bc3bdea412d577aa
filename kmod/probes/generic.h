/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies a generic-lane event from perf into the ring. ../generic.h sets it up. */
#ifndef _RINGSIDE_PROBES_GENERIC_H
#define _RINGSIDE_PROBES_GENERIC_H

#include "probe.h"

#define RS_MAX_STRINGS	6

/* It is about the machine, whichever task causes it. */
#define RS_GENERIC_UNFILTERED	BIT(0)
/* It fires a trigger, and is not recorded. */
#define RS_GENERIC_TRIGGER	BIT(1)

struct perf_sample_data;

/**
 * struct rs_generic_event - a trace event, as one perf counter on each CPU
 * @tr: where its samples go; NULL before the start and after the stop
 * @flags: RS_GENERIC_*
 * @nr_strings: how many fields are char pointers, whose text has to be copied
 * @strings: their offsets
 * @id: as in tracefs
 * @call: the kernel's description, which any counter keeps alive
 * @node: in its lane, and then among those to be released
 * @rcu: a disabled counter's last sample may still be looking at @tr
 * @counters: by CPU; NULL for one that has never been online
 */
struct rs_generic_event {
	struct rs_tracer *tr;
	u8 flags;
	u8 nr_strings;
	u16 strings[RS_MAX_STRINGS];
	u32 id;
	struct trace_event_call *call;
	struct list_head node;
	struct rcu_head rcu;
	struct perf_event *counters[];
};

/* perf's overflow handler. Its context is the event. */
void rs_generic_sample(struct perf_event *counter, struct perf_sample_data *data,
		       struct pt_regs *regs);

#endif
