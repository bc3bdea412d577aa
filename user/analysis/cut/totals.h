/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples and heap dumps carry running totals. This takes out of them what is left out. */
#ifndef ANALYSIS_CUT_TOTALS_H
#define ANALYSIS_CUT_TOTALS_H

#include "analysis/cut/bounds.h"

/* Of one sequence, since it was last cleared. */
struct running_totals {
	GHashTable *table;
	uint64_t index; /* of the next heap dump */
};

void running_totals_init(struct running_totals *totals);
void running_totals_clear(struct running_totals *totals);

/* Give these every such packet. Each returns whether it has put a payload in @to. */
bool running_totals_sample(struct running_totals *totals,
			   const struct bounds *bounds,
			   const struct parts *parts, GByteArray *to);
bool running_totals_heap(struct running_totals *totals,
			 const struct bounds *bounds, const struct parts *parts,
			 GByteArray *to);

#endif
