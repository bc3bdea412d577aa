/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the summaries of system calls and of functions as text. */
#ifndef CLI_ASK_SUMMARIES_H
#define CLI_ASK_SUMMARIES_H

#include "analysis/report/calls.h"
#include "analysis/report/costs.h"

/* @top is the most rows of each table, or -1 for the usual. */
void print_calls(const struct model *model, const struct call_summary *summary,
		 int64_t top);
void print_costs(const struct profile *profile, const struct costs *costs,
		 int64_t top);

#endif
