/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of long recordings and of the flight recorder. */
#ifndef CLI_RECORD_LENGTHS_H
#define CLI_RECORD_LENGTHS_H

#include "cli/record/options.h"

bool take_max_size(struct record_options *options, const char *text,
		   GError **error);
bool take_split(struct record_options *options, const char *text,
		GError **error);
bool take_keep(struct record_options *options, const char *text,
	       GError **error);
bool take_span(uint64_t *ns, const char *text, GError **error);

/* Once all are taken: whether they make sense together. */
bool check_lengths(const struct record_options *options, GError **error);
/* Once the output is resolved: whether files can be named after it. */
bool check_numbered_output(const struct record_options *options,
			   GError **error);

#endif
