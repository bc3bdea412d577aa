/* SPDX-License-Identifier: GPL-2.0-only */
/* How a recording went: a JSON object, from which the text is made. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "recorder/piece.h"
#include "cli/text.h"

struct outcome {
	const char *file;
	char **files; /* NULL unless it is one of a series */
	struct totals totals;
	uint64_t duration; /* ns */
	const struct sources *sources;
	const GError *error; /* or NULL */
	bool strict;
};

json_t *summary_new(const struct outcome *outcome);
void summary_set(json_t *summary, const char *key, uint64_t value);
void summary_set_stacks(json_t *summary, const struct stack_counts *counts);
uint64_t summary_get(json_t *summary, const char *key);
void summary_warn(json_t *summary, const char *text);
/* On standard error. */
void summary_print(json_t *summary);
bool summary_ok(json_t *summary);

#endif
