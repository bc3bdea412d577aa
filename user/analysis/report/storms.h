/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the subject making a great many system calls that fail, or that move a few bytes. */
#ifndef ANALYSIS_REPORT_STORMS_H
#define ANALYSIS_REPORT_STORMS_H

#include "analysis/report/survey.h"

/* Returns the worst, with its text. Its kind is NULL if there is none. */
struct finding storms_find(const struct survey *s);

#endif
