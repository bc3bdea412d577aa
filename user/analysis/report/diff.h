/* SPDX-License-Identifier: GPL-2.0-only */
/* What changed between two runs. Things are matched by their names, as their numbers differ. */
#ifndef ANALYSIS_REPORT_DIFF_H
#define ANALYSIS_REPORT_DIFF_H

#include "analysis/report/report.h"
#include "base/error.h"

enum side {
	OLD,
	NEW,
	NR_SIDES
};

struct change {
	char *name;
	int64_t of[NR_SIDES]; /* ns */
	int64_t growth;
	int64_t counts[NR_SIDES];
	const char *kind; /* of a cause */
	int64_t largest;  /* of the parts that it sums, which it is named for */

	/* The largest part in the new trace, if it has any: one of these three. */
	const struct cause *cause;
	const struct thread *thread;
	const char *example;
	int64_t largest_new;
};

enum diff_list {
	DIFF_CAUSES, /* their growths add up to the whole's */
	DIFF_THREADS,
	DIFF_CALLS,
	DIFF_FILES,
	DIFF_FUNCTIONS,
	NR_DIFF_LISTS
};

struct diff {
	struct report *reports[NR_SIDES];
	enum subject_kind kind;
	/* Each side's times are multiplied by this: for one request, or for windows of one length. */
	double scales[NR_SIDES];
	struct change whole;
	bool is_alarm;
	char *text;
	GPtrArray *lists
		[NR_DIFF_LISTS]; /* of struct change, those that grew most first */
	GPtrArray *notes;
};

/* The models must outlive it. */
struct diff *diff_make(const struct model *const models[NR_SIDES],
		       const struct report_query queries[NR_SIDES],
		       GError **error);
void diff_free(struct diff *diff);

/* By how many percent the whole grew. It is infinite if that was 0. */
double diff_percent(const struct diff *diff);

#endif
