/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a report as text, for a terminal. */
#ifndef CLI_ASK_SCREEN_H
#define CLI_ASK_SCREEN_H

#include "analysis/report/report.h"

/* With @must_fit, its lists are cut until it fits on one screen. */
void screen_print(const struct report *report, const char *file, bool must_fit);
/* Only its findings, under the name of its machine. */
void screen_print_findings(const struct report *report);

#endif
