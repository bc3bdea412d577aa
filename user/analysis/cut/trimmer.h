/* SPDX-License-Identifier: GPL-2.0-only */
/* The pass that writes: it copies of each packet what lies in the bounds or is carried into them. */
#ifndef ANALYSIS_CUT_TRIMMER_H
#define ANALYSIS_CUT_TRIMMER_H

#include "analysis/cut/carried.h"
#include "analysis/cut/edges.h"
#include "analysis/cut/mentions.h"

/* What the pass before has found. */
struct cut_plan {
	struct edges *edges;
	struct carried *carried;
	struct mentions *mentions;
};

/* It adds the losses that it keeps to @lost, by CPU. */
bool trimmer_run(const struct chain *chain, const struct bounds *bounds,
		 const struct cut_plan *plan, struct outlet *outlet,
		 uint64_t *lost, GError **error);

#endif
