/* SPDX-License-Identifier: GPL-2.0-only */
/* Explains slices as requests: what the slowest spent their time on that the median did not. */
#ifndef ANALYSIS_EXPLAIN_REQUESTS_H
#define ANALYSIS_EXPLAIN_REQUESTS_H

#include "analysis/explain/explain.h"
#include "analysis/explain/path.h"

void requests_explain(struct explanation *e, const struct explain_query *query,
		      struct walk *w);

#endif
