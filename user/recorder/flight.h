/* SPDX-License-Identifier: GPL-2.0-only */
/* Flight mode: the snapshots that have been asked for, written one at a time. */
#ifndef RECORDER_FLIGHT_H
#define RECORDER_FLIGHT_H

#include "recorder/drain.h"
#include "recorder/patience.h"

struct flight;

/* Checks that the output can be written. All is borrowed. */
struct flight *flight_new(const struct recorder_config *config,
			  const struct patience *patience,
			  struct summary *summary, GError **error);
void flight_free(struct flight *flight);
/* Borrows @drain, which has just been started. */
void flight_begin(struct flight *flight, struct drain *drain);

/* Updates the history, and asks for a snapshot for each trigger in it. */
bool flight_update(struct flight *flight);
/* Asks for one as of now. Takes @client, which may be -1. */
void flight_ask(struct flight *flight, const char *reason, int client);
/* Fires a trigger that @pid has sent. */
void flight_fire(struct flight *flight, const char *text, pid_t pid);
/* From here on no snapshot is added, and none waits for more events. */
void flight_close(struct flight *flight, bool with_snapshot);

/* Collects a snapshot that has ended, and begins the next if it is due. */
void flight_advance(struct flight *flight);
/* What to watch for a snapshot's end, or -1. */
int flight_fd(const struct flight *flight);
/* In how many ns the next snapshot is due, or 0 if none is waiting for that. */
uint64_t flight_delay(const struct flight *flight);
/*
 * Call it every second. It sends waiting clients a heartbeat, reaps writers,
 * deals with a stuck one, checks how much history the rings hold, and removes
 * files that are too old.
 */
void flight_tick(struct flight *flight);

/* Whether it is closed, and has no snapshot left. */
bool flight_is_over(const struct flight *flight);
/* Stops the recording, and completes the summary. A writer is killed. */
void flight_end(struct flight *flight);

/* A line to warn with, or NULL if its rings hold all that was asked for. */
char *flight_shortfall(const struct recording_status *recording);

#endif
