/* SPDX-License-Identifier: GPL-2.0-only */
/* One thread's critical path over a stretch of time, as a timeline draws it. */
#ifndef ANALYSIS_REPORT_TRAIL_H
#define ANALYSIS_REPORT_TRAIL_H

#include "analysis/report/report.h"

struct trail {
	struct report_query query;
	struct report *report;
	/* Those that matter, in the order that the path comes to them from the subject. */
	GPtrArray *threads;
	unsigned int nr_others; /* that the path was on */
	uint8_t *rows; /* by thread id, its index in @threads + 1; or 0 */
};

/* Time that the path spent on one thread, for one reason. */
struct leg {
	const struct thread *thread;
	int64_t start;
	int64_t end;
	const struct step *step; /* that had most of it */
	enum step_kind kind;
	const char *object;	    /* or "" */
	const struct thread *rival; /* that had the CPU meanwhile, or NULL */
};

/* @query names the thread. */
struct trail *trail_make(const struct model *model,
			 const struct report_query *query);
void trail_free(struct trail *trail);

/*
 * A new array of the legs that touch [@from, @to], in order. Of those that are shorter
 * than a pixel, each row keeps one for each pixel.
 */
GArray *trail_legs(const struct trail *trail, int64_t from, int64_t to,
		   unsigned int width);
/* A new text, such as "waiting for nginx[218] on tcp 127.0.0.1:80, which slept". */
char *trail_phrase(const struct trail *trail, const struct cause *cause);

#endif
