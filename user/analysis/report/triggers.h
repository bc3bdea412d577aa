/* SPDX-License-Identifier: GPL-2.0-only */
/* What a snapshot's triggers say. */
#ifndef ANALYSIS_REPORT_TRIGGERS_H
#define ANALYSIS_REPORT_TRIGGERS_H

#include "analysis/report/survey.h"

/*
 * Adds a finding if the snapshot is for a crash, a failing exit or an OOM kill.
 * Returns the process that ended so, or NULL.
 */
const struct process *triggers_find_death(struct survey *s);
void triggers_note_others(struct survey *s);
/* Appends what the trigger's thread spent its time on: "wait", "fsync", "slice 'x'". */
void trigger_say_subject(GString *text, const struct model *model);

#endif
