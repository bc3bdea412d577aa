/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line of "ringside top". */
#ifndef CLI_TOP_OPTIONS_H
#define CLI_TOP_OPTIONS_H

#include "analysis/live/activity.h"

struct top_options {
	GPtrArray *record_words; /* the filters and the rings' size, then NULL */
	struct activity_query query;
	uint64_t interval; /* ns */
	uint64_t count;	   /* of intervals; these two are 0 if not given */
	uint64_t rows;
	bool json;
	bool help;

	char *host; /* of --metrics, or NULL */
	uint16_t port;
	uint64_t series_max;
};

extern const char *const grouping_names[], *const ranking_names[];

/* Clear them even after a failure. */
bool top_options_parse(struct top_options *options, int argc, char **argv,
		       GError **error);
void top_options_clear(struct top_options *options);

#endif
