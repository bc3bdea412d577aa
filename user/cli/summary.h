/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints how a recording went, as text on standard error or as JSON. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "cli/text.h"
#include "recorder/summary.h"

/* Under @strict, any loss or omission is a failure. */
bool summary_is_ok(const struct summary *summary, bool strict);
json_t *summary_to_json(const struct summary *summary, bool strict);
void summary_print(const struct summary *summary);
json_t *omissions_to_json(const struct omissions *omissions);

/* These two are for the JSON that a recorder in another process has sent. */
void summary_print_received(const json_t *json);
bool summary_received_ok(const json_t *json);

#endif
