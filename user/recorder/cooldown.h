/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Decides which triggers get a snapshot. One that fires during the cooldown gets
 * one when that ends, if the history will still hold it. Otherwise it is counted.
 */
#ifndef RECORDER_COOLDOWN_H
#define RECORDER_COOLDOWN_H

#include "recorder/config.h"

/* Starts as zeros. */
struct cooldown {
	struct trigger next; /* its time is 0 if none is waiting */
	uint64_t due;
	uint64_t followers; /* that are to share its snapshot */
	bool is_taken;	    /* its snapshot is in the queue */

	struct trigger fatal; /* the last such one that was dropped */
	uint64_t covered;     /* the end of the last snapshot of a trigger */
	uint64_t dropped;
};

void cooldown_fire(struct cooldown *cooldown,
		   const struct flight_config *config,
		   const struct trigger *trigger);
/* The trigger to take a snapshot for now, or NULL. With @is_last, none will follow. */
const struct trigger *cooldown_take(struct cooldown *cooldown,
				    const struct flight_config *config,
				    uint64_t now, bool is_last);
/* That snapshot has all up to @time. */
void cooldown_begin(struct cooldown *cooldown, uint64_t time);
/* In how many ns there will be one to take, or 0 if none is waiting. */
uint64_t cooldown_delay(const struct cooldown *cooldown, uint64_t now);

#endif
