/* SPDX-License-Identifier: GPL-2.0-only */
/* Sums up a trace's system calls. */
#ifndef ANALYSIS_REPORT_CALLS_H
#define ANALYSIS_REPORT_CALLS_H

#include "analysis/report/report.h"

struct call_times {
	const char *name;
	int64_t count;
	int64_t errors;
	int64_t unfinished; /* these are in no time */
	int64_t total, mean, median, p90, p99, worst;
	GArray *lengths;
	const struct slice *longest;
};

struct call_error {
	const char *name;
	const char *error;
	const char *path; /* or "" */
	int64_t count;
	int64_t total;
	const struct slice *longest;
};

struct call_summary {
	GPtrArray *calls;  /* struct call_times, by total time */
	GPtrArray *errors; /* struct call_error, by count */
	struct call_times sum;
};

struct call_summary calls_summarise(const struct model *model,
				    const struct report_query *query);
void call_summary_clear(struct call_summary *summary);

/* Both give "" if there is none. Without a path, the second gives a descriptor's file. */
const char *call_error_of(const struct model *model, const struct slice *call);
const char *call_path_of(const struct model *model, const struct slice *call);

#endif
