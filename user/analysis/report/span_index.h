/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a thread or a CPU did between two times. Thousands of waits can overlap the
 * same long stretch, so a long range is answered from an index and not walked.
 */
#ifndef ANALYSIS_REPORT_SPAN_INDEX_H
#define ANALYSIS_REPORT_SPAN_INDEX_H

#include "analysis/report/survey.h"

struct span_index;

/* It makes each index when that is first needed. */
struct span_index *span_index_new(const struct survey *s);
void span_index_free(struct span_index *spans);

struct times span_index_times(struct span_index *spans,
			      const struct thread *thread, int64_t from,
			      int64_t to);
/* The longest wait that ended in [@from, @to]. Its data is 0 if there is none. */
struct span span_index_longest_wait(struct span_index *spans,
				    const struct thread *thread, int64_t from,
				    int64_t to);

/*
 * Adds those who ran on @cpu to @tallies, and returns whether it was mostly busy.
 * Unless @is_exact, a long range gives only those found at some instants of it, with
 * their true times.
 */
bool span_index_holders(struct span_index *spans, int cpu, int64_t from,
			int64_t to, bool is_exact, GHashTable *tallies);

#endif
