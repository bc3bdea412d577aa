/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the slices of trace_marker that are open at a time, though their events come in no order. */
#ifndef ANALYSIS_CUT_MARKERS_H
#define ANALYSIS_CUT_MARKERS_H

#include "analysis/splice/nesting.h"
#include "analysis/splice/steps.h"

struct open_markers {
	GArray *pending;
	GHashTable *open;
	int64_t settled;  /* all up to this time have been paired */
	bool is_in_doubt; /* one came too late to be put in order */
};

void open_markers_init(struct open_markers *markers);
void open_markers_clear(struct open_markers *markers);

/* Takes a print event. Returns the key of the counter that it sets, or else 0. */
uint64_t open_markers_follow(struct open_markers *markers,
			     const struct full_event *event, uint64_t place);
/* As from nesting_list(). */
GArray *open_markers_list(struct open_markers *markers);

/* So wide that two texts of one trace will not share it. */
uint64_t text_key(struct proto text);

#endif
