/* SPDX-License-Identifier: GPL-2.0-only */
/* Converts times from each of a trace's clocks to its primary clock. */
#ifndef ANALYSIS_READ_TIMELINES_H
#define ANALYSIS_READ_TIMELINES_H

#include <glib.h>

#include "analysis/read/event.h"
#include "wire/reader.h"

struct timeline;
struct timelines;

struct timelines *timelines_new(void);
void timelines_free(struct timelines *all);

/* Id 0 is the trace's own clock, whichever that turns out to be. */
struct timeline *timelines_get(struct timelines *all, uint32_t sequence,
			       uint32_t id);
void timelines_snapshot(struct timelines *all, uint32_t sequence,
			struct proto snapshot);
/* One of ftrace's own clocks, which a bundle gives beside the boot clock. */
struct timeline *timelines_of_ftrace(struct timelines *all, uint32_t sequence,
				     uint64_t reading, uint64_t boottime);
/* A packet's timestamp in nanoseconds. In file order: it may be a delta. */
int64_t timeline_read(struct timeline *clock, uint64_t timestamp);

/* Call this after the last snapshot, and before any function below. */
void timelines_link(struct timelines *all);
/* From now on, times are converted to another machine's clock, which is @offset ahead. */
void timelines_shift(struct timelines *all, int64_t offset);
bool timeline_is_linked(const struct timeline *clock);
bool timeline_is_own(const struct timeline *clock);
int64_t timeline_convert(const struct timeline *clock, int64_t time);
/* A new array of struct wall_reading, in order of time. */
GArray *timelines_wall(struct timelines *all);

/* What a ClockSnapshot gives for a clock, or -1. */
int64_t clock_in(struct proto snapshot, uint32_t id);

static inline int64_t bounded_time(uint64_t time)
{
	return (int64_t)time < 0 ? 0 : MIN((int64_t)time, TIME_MAX);
}

#endif
