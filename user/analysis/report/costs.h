/* SPDX-License-Identifier: GPL-2.0-only */
/* Ranks a profile's functions and lines. */
#ifndef ANALYSIS_REPORT_COSTS_H
#define ANALYSIS_REPORT_COSTS_H

#include "analysis/report/stacks.h"

/* Of a function, or of one of its lines. */
struct cost {
	const char *function;
	const char *file; /* the binary */
	const char *
		source; /* or ""; it tells static functions of one name apart */
	uint64_t line;	/* 0 for a function */
	int64_t self;	/* with it as the innermost frame */
	int64_t total;	/* with it anywhere in the stack, counted once */
	GPtrArray *lines;  /* of a function: struct cost, ranked */
	unsigned int last; /* the stack that it was last counted for, + 1 */
};

/* The first owns them. Each is ranked by self cost, and then by total. */
struct costs {
	GPtrArray *all;
	GPtrArray *functions;
	GPtrArray *lines;
};

/* Of all functions or, unless @only is 0, of those with that name. */
struct costs costs_make(const struct profile *profile, uint32_t only);
void costs_clear(struct costs *costs);

/* For sorting lists of them by total cost. */
int costs_by_total(const void *a, const void *b);

#endif
