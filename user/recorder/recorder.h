/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One recording, from its start to its stop, driven by a main context. It reads
 * the module's rings into files, into snapshots, or into the caller's service.
 */
#ifndef RECORDER_RECORDER_H
#define RECORDER_RECORDER_H

#include "recorder/patience.h"
#include "recorder/setup.h"

enum ending {
	END_PATIENTLY = 'p',   /* wait for the output as long as it takes */
	END_NOW = 'n',	       /* wait only while it makes progress */
	END_AND_DISCARD = 'd', /* leave no file */
};

struct progress_counts {
	uint64_t elapsed; /* ns */
	struct tally tally;
	uint64_t bytes;
};

struct recorder;

/*
 * Takes @control, and opens the output. What @config points to is borrowed.
 * @context may be NULL, for the default one.
 */
struct recorder *recorder_new(struct control *control, GMainContext *context,
			      const struct recorder_config *config,
			      GError **error);
/* Discards a recording that is not done, and calls no callback. */
void recorder_free(struct recorder *recorder);

/* Says what to record, as for setup_init(). A ring size of 0 is chosen here. */
bool recorder_configure(struct recorder *recorder,
			const struct setup_config *what, GPtrArray *warnings,
			GError **error);
/* Returns once the probes are live. */
bool recorder_start(struct recorder *recorder, GError **error);

/* These commands do what they can at once, and nothing to a finished recording. */
void recorder_end(struct recorder *recorder, enum ending how);
/* For flight mode. Takes @client, a socket that may bring a file; or -1. */
void recorder_snapshot(struct recorder *recorder, const char *reason,
		       int client);
/* For flight mode: a trigger that the process @pid has sent. */
void recorder_fire(struct recorder *recorder, const char *text, pid_t pid);
/* For the caller's service: commits all that the rings hold now. */
void recorder_flush(struct recorder *recorder);
/* For the caller's service: writes again all that later packets refer to. */
void recorder_restate(struct recorder *recorder);
/*
 * For the caller's service: ends the trace there, and goes on with a whole new one in
 * @next. Returns false, and does neither, while events are waiting for room.
 */
bool recorder_split(struct recorder *recorder, struct smb_arbiter *next);
/*
 * Call it when the caller's service may have room again. Returns true if no
 * flush or end is still pending.
 */
bool recorder_resume(struct recorder *recorder);

/* Until it is done, this has only the ring size and the omissions. */
const struct summary *recorder_summary(const struct recorder *recorder);
/* Between the start and the end. */
struct progress_counts recorder_progress(const struct recorder *recorder);
/* For a caller that has files of its own to wait for. */
const struct patience *recorder_patience(const struct recorder *recorder);

#endif
