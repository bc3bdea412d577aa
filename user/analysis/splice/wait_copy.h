/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies some waits of a WaitTable into another, with only the texts and objects that they name. */
#ifndef ANALYSIS_SPLICE_WAIT_COPY_H
#define ANALYSIS_SPLICE_WAIT_COPY_H

#include "analysis/splice/parts.h"

struct wait_copy;

/* @from may be absent. Entries are added to @to, which is a WaitTable's body. */
struct wait_copy *wait_copy_new(struct proto from, GByteArray *to);
void wait_copy_free(struct wait_copy *copy);

/* Returns the reference of the copy; or 0, if there is no such wait. */
uint32_t wait_copy_add(struct wait_copy *copy, uint64_t reference);

struct dumped_sleeper {
	int64_t time;
	uint32_t tid;
	uint32_t wait;	/* a reference in the old table */
	uint32_t state; /* if not 0, it replaces the wait's */
	struct sequel sequel;
};

struct dumped_sleeper dumped_sleeper_of(struct proto sleeper);
void wait_copy_sleeper(struct wait_copy *copy, struct dumped_sleeper sleeper);

/* Adds to the ProcessTree @tree those sleepers of @table that are in @period, if any. */
void wait_copy_dump(struct proto table, struct period period, GByteArray *tree);

#endif
