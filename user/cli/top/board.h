/* SPDX-License-Identifier: GPL-2.0-only */
/* One interval as lines of text, for a pipe or for the terminal. They are printable. */
#ifndef CLI_TOP_BOARD_H
#define CLI_TOP_BOARD_H

#include "analysis/live/activity.h"

/* The lines above the table: the load, the losses and any warnings. */
GPtrArray *board_summary(const struct activity *activity, int64_t lost_in_all);
char *board_heading(const struct activity_query *query);
char *board_row(const struct activity *activity, const struct usage *usage);

#endif
