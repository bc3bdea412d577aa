/* SPDX-License-Identifier: GPL-2.0-only */
/* The option --function. */
#ifndef CLI_RECORD_FUNCTIONS_H
#define CLI_RECORD_FUNCTIONS_H

#include "tables/probes/probes.h"

/* Checks only its form, which needs no privilege. */
bool function_check(const char *text, GError **error);
/* @texts have been checked. @tracefs may be NULL. */
bool function_probes_find(struct probes *probes, const GPtrArray *texts,
			  const char *tracefs, GError **error);

#endif
