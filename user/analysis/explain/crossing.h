/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds who is at the other end of a TCP connection, if that is another of the trace's
 * machines. The two ends must name the same addresses and ports, so NAT hides it.
 */
#ifndef ANALYSIS_EXPLAIN_CROSSING_H
#define ANALYSIS_EXPLAIN_CROSSING_H

#include "analysis/explain/path.h"

/* The part of a wait that went on another machine's thread. The rest is the network's. */
struct crossing {
	struct walk *walk; /* that machine's */
	const struct thread *thread;
	const struct wait_object
		*object; /* its end, or NULL if it never waited for that */
	int64_t from;
	int64_t to;
};

/* NULL if @model's is the only machine. Each of the others gets a walk of its own. */
struct crossings *crossings_new(const struct model *model);
void crossings_free(struct crossings *all);

/* For the time from @start to the walk's. It never leads to a machine that is on the path. */
bool crossing_find(const struct walk *w, const struct waiting *waiting,
		   int64_t start, struct crossing *found);

#endif
