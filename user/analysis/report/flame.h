/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile as a tree of frames, of a size that a page can draw. What is too narrow is
 * folded into its parent, so the totals are those of all stacks. Frames go by their names.
 */
#ifndef ANALYSIS_REPORT_FLAME_H
#define ANALYSIS_REPORT_FLAME_H

#include "analysis/report/stacks.h"

struct flame_query {
	/* If not 0, the tree is upside down: it has this function's callers. */
	uint32_t callee;
	const GArray *
		focus; /* the names from the root to the frame that fills the width */
	const bool *marks; /* by name, those that were searched for; or NULL */
};

struct flame_frame {
	uint32_t parent; /* its index */
	uint32_t name;
	int64_t weight;
	int64_t self;
	int64_t folded; /* in children that are left out */
	bool folds_a_mark;
};

/* Weights are as profile_fold() gives them. */
struct flame {
	GArray *frames; /* the focus first, and each after its parent */
	int64_t total;	/* of the whole profile */
	int64_t marked; /* of that, in stacks that have a mark */
};

struct flame flame_make(const struct profile *profile,
			const struct flame_query *query);

#endif
