/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a part of a series as a trace that stands alone, in memory that does not grow with its events. */
#ifndef ANALYSIS_CUT_CUT_H
#define ANALYSIS_CUT_CUT_H

#include "analysis/cut/census.h"

struct cut_config {
	const struct chain *chain;
	struct period window; /* on the trace's clock, and within its span */

	const struct census *census;
	const struct task_filter
		*filter;       /* that the census has chosen by, or NULL */
	const char *workloads; /* of that filter, as they were typed; or NULL */

	take_packet_fn *take;
	void *data;
};

bool cut_write(const struct cut_config *config, GError **error);

#endif
