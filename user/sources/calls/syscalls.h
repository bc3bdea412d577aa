/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes a slice for each system call. That is done as the call ends, so that its slice
 * begins with all that is known of it.
 */
#ifndef SOURCES_CALLS_SYSCALLS_H
#define SOURCES_CALLS_SYSCALLS_H

#include "capture/merge.h"
#include "sources/slices/tracks.h"
#include "tables/mounts.h"

struct syscalls;

/* All is borrowed. */
struct syscalls *syscalls_new(struct tracks *tracks, struct tasks *tasks,
			      struct mounts *mounts);
void syscalls_free(struct syscalls *syscalls);

/* Takes a call's entry, its second look or its exit. */
void syscalls_follow(struct syscalls *syscalls,
		     const struct merged_record *record);

/* Takes a task's record, before the table of tasks does. */
void syscalls_follow_task(struct syscalls *syscalls,
			  const struct merged_record *record);

/* Records are missing, so no call that is open can be trusted to meet its own exit. */
void syscalls_abandon(struct syscalls *syscalls);

/* A new file begins. A call that began before it is cut to that. */
void syscalls_restart(struct syscalls *syscalls, uint64_t time);

/* Writes the calls that are still going on, with no end. */
void syscalls_end(struct syscalls *syscalls);

#endif
