/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The file that a recording streams to, or its numbered pieces: their limits,
 * when one gives way to the next, and how each gets its name.
 */
#ifndef RECORDER_PIECES_H
#define RECORDER_PIECES_H

#include "recorder/drain.h"
#include "recorder/patience.h"

/* One piece is filled while the one before it is saved. */
#define NR_SLOTS 2

struct pieces;

/* Opens the first. All is borrowed. Results and errors go into @summary. */
struct pieces *pieces_new(const struct files_config *config,
			  const struct patience *patience,
			  struct summary *summary, GError **error);
/* Removes a file that has no name yet, unless it was given up on. */
void pieces_free(struct pieces *pieces);
/* Has @drain, which is borrowed, write to the first. */
bool pieces_begin(struct pieces *pieces, struct drain *drain, GError **error);

/* Whether more may be drained now. Raises the streams' limit if there is room. */
bool pieces_have_room(struct pieces *pieces);
void pieces_flush(struct pieces *pieces);
uint64_t pieces_bytes(const struct pieces *pieces);
/* What the file that is being written is called just now. */
const char *pieces_name(const struct pieces *pieces);

/* Call it only after a whole pass, so that the pieces meet exactly. */
void pieces_split_if_due(struct pieces *pieces, uint64_t elapsed);
/* When the next split by time is due, in ns from the start; or 0. */
uint64_t pieces_split_time(const struct pieces *pieces);

/* Ends the last piece. */
void pieces_end(struct pieces *pieces);
/* Has the oldest ended piece synced and named, if all of it is written. */
void pieces_save(struct pieces *pieces);
/* After the stop: whether the last piece has its name, or is given up on. */
bool pieces_are_over(struct pieces *pieces);

/* What to watch for @slot, or -1. */
int pieces_fd(const struct pieces *pieces, unsigned int slot);
/*
 * Call it when pieces_fd() is readable. Returns false if the only news is that
 * more of the current piece has been written.
 */
bool pieces_hear(struct pieces *pieces, unsigned int slot);

#endif
