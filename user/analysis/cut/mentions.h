/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracks and files that a window's events name, so that no others are described. */
#ifndef ANALYSIS_CUT_MENTIONS_H
#define ANALYSIS_CUT_MENTIONS_H

#include "analysis/cut/bounds.h"

struct mentions;

struct mentions *mentions_new(const struct bounds *bounds);
void mentions_free(struct mentions *mentions);

void mentions_follow_bundle(struct mentions *mentions,
			    const struct steps *steps);
/* Takes any other packet. */
void mentions_follow(struct mentions *mentions, const struct parts *parts);
void mentions_finish(struct mentions *mentions);

bool mentions_have_inode(const struct mentions *mentions, uint64_t number);
/* Whether it or one below it has events in the window, and of a task that is wanted. */
bool mentions_have_track(const struct mentions *mentions, uint64_t uuid);
/* Whether its values are read as a rate, which moving one in time would falsify. */
bool mentions_is_rate(const struct mentions *mentions, uint64_t uuid);

#endif
