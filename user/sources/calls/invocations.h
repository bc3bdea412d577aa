/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes slices for probed functions, and instants for static probes. A slice is written
 * as it ends, since until then an exception may already have left it.
 */
#ifndef SOURCES_CALLS_INVOCATIONS_H
#define SOURCES_CALLS_INVOCATIONS_H

#include "capture/merge.h"
#include "sources/slices/tracks.h"

struct invocations;

/* All is borrowed. @probes holds struct probe, by id. */
struct invocations *invocations_new(struct tracks *tracks, struct tasks *tasks,
				    const GPtrArray *probes);
void invocations_free(struct invocations *invocations);

/* Takes a hit or a return. */
void invocations_follow(struct invocations *invocations,
			const struct merged_record *record);
/* These four are as their namesakes in syscalls.h. */
void invocations_follow_task(struct invocations *invocations,
			     const struct merged_record *record);
void invocations_abandon(struct invocations *invocations);
void invocations_restart(struct invocations *invocations, uint64_t time);
void invocations_end(struct invocations *invocations);

#endif
