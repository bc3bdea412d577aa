/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows I/O down through stacked devices, so that a disk's request is charged to
 * the task that began it, and not to dm-crypt's or RAID's thread that passed it on.
 */
#ifndef SOURCES_SLICES_STACKED_H
#define SOURCES_SLICES_STACKED_H

#include "capture/merge.h"
#include "tables/tasks.h"

struct submitter {
	uint32_t tid;
	char comm[RINGSIDE_COMM_SIZE];
};

struct stacked;

struct stacked *stacked_new(struct tasks *tasks);
void stacked_free(struct stacked *stacked);

/* For a queueing or a remapping. */
void stacked_follow(struct stacked *stacked,
		    const struct merged_record *record);
/* Who began the I/O that @record submits to @sector of the device @dev. */
struct submitter stacked_submitter(struct stacked *stacked,
				   const struct merged_record *record,
				   uint32_t dev, uint64_t sector);
/* After a loss, nothing that is remembered can be trusted. */
void stacked_forget(struct stacked *stacked);

#endif
