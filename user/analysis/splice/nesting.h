/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the slices that have begun and not ended, in memory for only those. */
#ifndef ANALYSIS_SPLICE_NESTING_H
#define ANALYSIS_SPLICE_NESTING_H

#include "analysis/splice/parts.h"

struct begun {
	uint64_t key;	/* such as its track */
	uint64_t place; /* in the file */
	int64_t time;
	uint32_t tid;	/* that it ends with, or 0 */
	uint32_t depth; /* set as it begins */
};

/* The table of them. Give it each key's beginnings and ends in order of time. */
GHashTable *nesting_new(void);
void nesting_begin(GHashTable *open, struct begun slice);
void nesting_end(GHashTable *open, uint64_t key);
/* Takes a TrackEvent of any type. */
void nesting_follow(GHashTable *open, const struct parts *parts,
		    uint64_t place);
/* All that are open, in the order of their places. */
GArray *nesting_list(GHashTable *open);
bool nesting_has(GArray *list, uint64_t place, struct begun *found);

#endif
