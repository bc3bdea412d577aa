/* SPDX-License-Identifier: GPL-2.0-only */
/* A trace's profiles: its stacks, each with what it cost. */
#ifndef ANALYSIS_REPORT_STACKS_H
#define ANALYSIS_REPORT_STACKS_H

#include "analysis/report/report.h"

enum weighing {
	WEIGH_SAMPLES,
	WEIGH_WAITS,
	WEIGH_HEAP, /* bytes allocated and not freed */
	WEIGH_PEAK, /* the same, when each process had most */
	NR_WEIGHINGS
};

#define WEIGHINGS "cpu, off-cpu, heap or peak"

struct stack_weight {
	const char *program;
	uint32_t stack; /* a callsite; in a struct profile, the id of its lines */
	int64_t weight;
	int64_t count; /* of its samples or waits */
};

struct profile {
	const struct model *model;
	enum weighing weighing;
	const char *unit; /* "nanoseconds", "bytes", or what a counter counts */
	int64_t total;	  /* in that unit */
	int64_t count;
	int64_t least;	   /* that any sample weighs */
	int64_t duration;  /* of the window */
	GPtrArray *stacks; /* struct stack_weight, heaviest first */
	GPtrArray *notes;  /* on what it lacks, and how to get that */
};

/* NR_WEIGHINGS if it is none of WEIGHINGS. */
enum weighing weighing_find(const char *name);
const char *weighing_name(enum weighing weighing);

struct profile *profile_make(const struct model *model,
			     const struct report_query *query,
			     enum weighing weighing);
void profile_free(struct profile *profile);

/*
 * A new list of the @top heaviest, without their lines. Samples are weighed in units of
 * the lightest, so those of one weight are simply counted.
 */
GPtrArray *profile_fold(const struct profile *profile, unsigned int top);
/* Both steps at once. */
GPtrArray *report_stacks(const struct model *model,
			 const struct report_query *query,
			 enum weighing weighing);

#endif
