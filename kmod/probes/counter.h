/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes a CPU profile's sample when its perf counter overflows. */
#ifndef _RINGSIDE_PROBES_COUNTER_H
#define _RINGSIDE_PROBES_COUNTER_H

#include <linux/perf_event.h>

#include "hotplug.h"
#include "probe.h"

struct rs_counter_cpu {
	struct perf_event *event;	/* NULL if it has never been online */
	u64 count;			/* at its last overflow */
	u64 paused_at;			/* when perf throttled it, until the next; or 0 */
} ____cacheline_aligned;

/**
 * struct rs_counter - the perf counter that triggers a recording's CPU samples
 * @tr: where the samples go
 * @attr: of each CPU's event, as it was asked for: perf rewrites its own copy
 * @watch: notices CPUs that come online; perf drops a CPU's events when it goes offline
 * @revive: creates new events for those CPUs
 * @lock: guards the events, and whether @attr is disabled
 * @throttled: how often perf has paused an event until the next tick
 * @late_cpus: how many have come online
 * @cpus: by number
 */
struct rs_counter {
	struct rs_tracer *tr;
	struct perf_event_attr attr;
	struct rs_hotplug_watch watch;
	struct work_struct revive;
	struct mutex lock; /* see above */
	atomic64_t throttled;
	atomic_t late_cpus;
	struct rs_counter_cpu cpus[];
};

static inline bool rs_counter_is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
		attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* perf's overflow handler. Its context is the counter. */
void rs_counter_overflow(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs);

#endif
