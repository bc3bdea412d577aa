/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What was said before a window and still holds as it begins: who the tasks are, the
 * counters' values and the open slices. One pass finds their places, and the next
 * moves them into the window.
 */
#ifndef ANALYSIS_CUT_CARRIED_H
#define ANALYSIS_CUT_CARRIED_H

#include "analysis/cut/bounds.h"

struct carried;

struct carried *carried_new(const struct bounds *bounds);
void carried_free(struct carried *carried);

void carried_follow_bundle(struct carried *carried, const struct spot *spot,
			   const struct steps *steps);
/* Takes any other packet. */
void carried_follow(struct carried *carried, const struct spot *spot);
/* Returns false if some slices that are open may have been missed. */
bool carried_finish(struct carried *carried);

/* Says which of its processes the trace saw being forked, as they make up a job. */
void carried_write_forked(const struct carried *carried, struct outlet *outlet);

/* The longest delay. */
unsigned int carried_span(const struct carried *carried);
/* -1, unless it is carried; then how long after the start it goes, to keep its order. */
int carried_delay(const struct carried *carried, uint64_t place);
/* Whether the process with this number had exited before the window. */
bool carried_has_exited(const struct carried *carried, uint32_t pid);

#endif
