/* SPDX-License-Identifier: GPL-2.0-only */
/* The findings that are no share of the critical path: deadlocks and deaths. */
#ifndef ANALYSIS_REPORT_INCIDENTS_H
#define ANALYSIS_REPORT_INCIDENTS_H

#include "analysis/report/survey.h"

/* Returns whether there was one. */
bool incidents_find_deadlocks(struct survey *s);
void incidents_add_oom_kill(struct survey *s, const struct oom_kill *kill);
/* @told, which may be NULL, is a process whose end has a finding already. */
void incidents_find_oom_kills(struct survey *s, const struct process *told);
/* Signals by which people end a program on purpose are no news. */
void incidents_find_killing(struct survey *s, const struct process *told);

#endif
