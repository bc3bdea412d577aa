/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The past that a flight recorder keeps, and how it becomes a trace. Replaying
 * it changes the tables for good, so a child does that while the parent goes on:
 *
 *   parent: freeze, fork, thaw
 *   child:                rewind, attach, replay, finish
 */
#ifndef RECORDER_HISTORY_H
#define RECORDER_HISTORY_H

#include "capture/frozen.h"
#include "recorder/drain.h"

struct history {
	struct drain *drain;
	uint64_t start_time; /* of the recording */
	GArray *clocks;	    /* readings during the history, and one before it */
	GArray *triggers;   /* that have fired in it, oldest first */
	unsigned int fresh; /* so many of the last have not been taken */
	uint64_t unmarked;  /* that were pushed out before they were taken */
	uint64_t (*counted)
		[RINGSIDE_NR_KINDS]; /* by CPU: the heads at the last estimate */
	struct frozen *frozen;
	uint64_t frozen_at;
};

/* Borrows @drain, which has just been started. */
struct history *history_new(struct drain *drain);
void history_free(struct history *history);

/* Reads the rings that are not overwritten, and forgets what is too old. */
bool history_update(struct history *history, GError **error);
/* Adds a trigger that the module does not know of. */
void history_add_trigger(struct history *history,
			 const struct trigger *trigger);
/* Takes the oldest of those that have fired since it was last asked. */
bool history_take_trigger(struct history *history, struct trigger *trigger);
/* Tells the module about how many events there have been, as none is read. */
void history_estimate(struct history *history);

/* Copies the other rings back to @since, and updates. */
bool history_freeze(struct history *history, uint64_t since, GError **error);
void history_thaw(struct history *history);

/* Skips to where every CPU is covered, and sets @span to what is left. */
bool history_rewind(struct history *history, struct control *control,
		    uint64_t *span, GError **error);
/* False if it has to wait for the service, and be called again. */
bool history_replay(struct history *history);
/* Marks the triggers and the span, and reads the counters through @control. */
bool history_finish(struct history *history, const struct trigger *trigger,
		    struct control *control, GError **error);

#endif
