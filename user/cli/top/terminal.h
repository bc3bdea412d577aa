/* SPDX-License-Identifier: GPL-2.0-only */
/* The live view on a terminal, and its keys. */
#ifndef CLI_TOP_TERMINAL_H
#define CLI_TOP_TERMINAL_H

#include "analysis/live/activity.h"

struct terminal;

struct terminal *terminal_open(const struct activity_query *query,
			       GError **error);
void terminal_close(struct terminal *terminal);

/* @activity is borrowed until the next call. */
void terminal_show(struct terminal *terminal, const struct activity *activity,
		   int64_t lost_in_all);
/* Call it when there is input. Returns false if the user wants the end. */
bool terminal_read_keys(struct terminal *terminal);
void terminal_resize(struct terminal *terminal);

#endif
