/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a call's registers, and what was copied for them, into the arguments of its slice. */
#ifndef SOURCES_CALLS_DECODER_H
#define SOURCES_CALLS_DECODER_H

#include "sources/calls/layout.h"
#include "sources/slices/tracks.h"
#include "tables/mounts.h"

/* What is known of one call. */
struct seen_call {
	const struct layout *layout;
	const struct ringside_call_enter *entry;
	/* By register, and then for the result. Each is NULL if nothing was copied. */
	const struct ringside_item *at_entry[RINGSIDE_RESULT + 1];
	const struct ringside_item *at_exit[RINGSIDE_RESULT + 1];
	uint64_t time;
	bool has_returned;
	int64_t result;
};

/* Each argument and its detail, the tid, and the outcome. The caller may add a few. */
#define CALL_NOTES_MAX (2 * CALL_ARGUMENTS_MAX + 8)

struct decoder;

/* @mounts is borrowed. */
struct decoder *decoder_new(struct mounts *mounts);
void decoder_free(struct decoder *decoder);

/* Fills in @items from those that end a record. */
void decoder_index(const struct ringside_item **items, const uint8_t *first,
		   const struct ringside_sized *record);

/* Returns the end of the notes that it adds. Their texts last until the next call. */
struct note *decode(struct decoder *decoder, const struct seen_call *call,
		    struct note *notes);

#endif
