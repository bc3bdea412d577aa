/* SPDX-License-Identifier: GPL-2.0-only */
/* Cuts a tree into causes, and ranks them. */
#ifndef ANALYSIS_EXPLAIN_CAUSES_H
#define ANALYSIS_EXPLAIN_CAUSES_H

#include "analysis/explain/explain.h"

/* What slow requests are compared with. */
struct baseline {
	const struct tree *tree;
	unsigned int count; /* of the requests in it */
};

/* Fills in @e's causes and sums from its tree. @baseline may be NULL. */
void causes_find(struct explanation *e, const struct explain_query *query,
		 const struct baseline *baseline);

#endif
