/* SPDX-License-Identifier: GPL-2.0-only */
/* The off-CPU profile: a slice for each wait, with its stack. */
#ifndef SOURCES_PROFILES_WAITS_H
#define SOURCES_PROFILES_WAITS_H

#include "capture/merge.h"
#include "sources/slices/tracks.h"

/* @record's data is a struct profile_event. Time before @start is left out. */
void waits_write(struct tracks *tracks, struct tasks *tasks,
		 const struct merged_record *record, uint64_t start);

#endif
