/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The time that each CPU's data covers, kept as the gaps in it: before its start,
 * in its losses, and after its end or the place where the file is cut.
 *
 * A gap on one CPU hides more than that CPU, since any thread that was not running
 * elsewhere may have woken, run and slept there. Such a thread is in STATE_UNKNOWN
 * from the start of the gap until it is next seen.
 */
#ifndef ANALYSIS_MODEL_COVERAGE_H
#define ANALYSIS_MODEL_COVERAGE_H

#include "analysis/model/states.h"
#include "analysis/model/strip.h"
#include "analysis/read/event.h"

/*
 * Each list holds periods, in order and apart. Gaps reach from 0 to TIME_MAX, so
 * past the trace's own bounds. They are all known before the first event is loaded.
 */
struct cpu_coverage {
	GArray *gaps;
	GArray *offline; /* covered time in which it could run nothing */
};

struct coverage {
	struct cpu_coverage *cpus; /* as many as the facts say */
	GArray *gaps;		   /* of any CPU */
	int64_t start;		   /* when every CPU was first covered */
	unsigned int online;	   /* CPUs that ever were */
};

void coverage_clear(struct coverage *coverage, unsigned int cpus);

GArray *periods_new(void);
/* Sorts them, and joins those that touch. */
void periods_join(GArray *periods);
/* The first that has some time between @from and @to, or NULL. */
const struct period *periods_find(const GArray *periods, int64_t from,
				  int64_t to);
/* How much of the time between @from and @to they take. */
int64_t periods_length(const GArray *periods, int64_t from, int64_t to);

#define periods_for_each(each, periods, from, to)                         \
	for (const struct period *each = periods_find(periods, from, to); \
	     each &&                                                      \
	     each < (struct period *)(void *)(periods)->data +            \
			     (periods)->len &&                            \
	     each->start < (to);                                          \
	     each++)

/* Whether the trace lost sight of a thread's state before that ended. */
static inline bool state_is_cut(const struct strip *states,
				const struct span *span)
{
	return span_is_unfinished(states, span) ||
	       (span->row + 1 < states->count &&
		states->rows[span->row + 1].data ==
			state_data(STATE_UNKNOWN, true));
}

#endif
