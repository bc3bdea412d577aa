/* SPDX-License-Identifier: GPL-2.0-only */
/* The option --trigger. */
#ifndef CLI_RECORD_TRIGGERS_H
#define CLI_RECORD_TRIGGERS_H

#include "cli/record/options.h"

/* @text is borrowed. */
bool take_trigger(struct record_options *options, char *text, GError **error);
/* The events that the triggers cannot do without. Their names are borrowed. */
GPtrArray *events_of_triggers(const struct record_options *options);
/* The module's rules. For a command or -p, those of a crash and an OOM kill come unasked. */
GArray *rules_of_triggers(const struct record_options *options);

#endif
