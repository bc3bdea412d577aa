/* SPDX-License-Identifier: GPL-2.0-only */
/* What only SQL asks of a trace, and so the model does not keep. It is gathered as that loads. */
#ifndef ANALYSIS_QUERY_DETAILS_H
#define ANALYSIS_QUERY_DETAILS_H

#include "analysis/load/tracker.h"

struct kernel_event {
	int64_t time;
	uint32_t name;
	uint32_t thread;
	uint32_t args; /* the first, or 0 */
	int32_t cpu;
};

struct slice_detail {
	uint32_t category : 31;
	uint32_t is_track_event : 1;
};

struct run_detail {
	int16_t priority : 15;
	uint16_t is_idle : 1; /* other gaps in the runs are unknown time */
};

/* Of one machine. */
struct details {
	GArray *runs[CPUS_MAX]; /* by row of that CPU's runs */
	GArray *slices;		/* by id */
	GArray *events;
	GArray *args; /* of those, linked as the model's are */
};

struct gathering {
	/* The kernel's events are many, so they are kept only for a query that names them. */
	bool keeps_events;
	bool keeps_their_args;
	GPtrArray *details; /* by machine */
};

bool gathering_needs_events(const char *sql);
/* @sql is all that will be asked. */
struct gathering gathering_begin(const char *sql);
void gathering_end(struct gathering *gathering);
struct details *gathering_of(struct gathering *gathering,
			     const struct model *model);

/* The watcher of a struct load_config. */
void gathering_watch(struct tracker *tracker, const struct trace_event *event,
		     void *gathering);

#endif
