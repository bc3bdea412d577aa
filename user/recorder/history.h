/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Flight mode. A drain only keeps identity. Replaying it uses the tables up, so
 * a snapshot is written by a child, while the parent goes on without a gap:
 *
 *   freeze, fork, thaw
 *                 rewind, attach, replay, finish, end
 */
#ifndef RECORDER_HISTORY_H
#define RECORDER_HISTORY_H

#include "recorder/drain.h"

/* Called from within a drain. */
void flight_on_trigger(struct sources *sources, trigger_handler *handler,
		       void *data);
/* The host's boot clock at the last drain. */
uint64_t flight_now(const struct sources *sources);

/* Drains, and copies the rings back to @since. */
bool flight_freeze(struct sources *sources, uint64_t since, GError **error);
void flight_thaw(struct sources *sources);

/* Winds on to where every CPU is covered, which is for @span. */
bool flight_rewind(struct sources *sources, struct control *control,
		   uint64_t *span, GError **error);
/* Whether @trigger came before that. */
bool flight_missed(const struct sources *sources,
		   const struct trigger *trigger);
/* False if it has to wait for the service, and be called again. */
bool flight_replay(struct sources *sources);
/* Marks @trigger and the span, and reads the counters through @control. */
bool flight_finish(struct sources *sources, const struct trigger *trigger,
		   struct control *control, GError **error);

#endif
