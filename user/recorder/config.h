/* SPDX-License-Identifier: GPL-2.0-only */
/* What a caller tells the recorder, and how it hears back. Times are in ns. */
#ifndef RECORDER_CONFIG_H
#define RECORDER_CONFIG_H

#include "recorder/files/destination.h"
#include "recorder/ordered.h"
#include "recorder/summary.h"

/* Here and below, 0 means none. */
struct files_config {
	struct destination output;
	bool compress;
	struct redactor *redactor; /* or NULL */
	uint64_t max_size;	   /* of all pieces together */
	uint64_t split_size;
	uint64_t split_time;
	struct keep keep;
};

struct flight_config {
	uint64_t length; /* of the history */
	uint64_t after;	 /* how long a snapshot goes on past its cause */
	uint64_t cooldown; /* between the snapshots of triggers; 0 means @length */
	bool at_end;	   /* take one last snapshot */
};

struct snapshot_news {
	const struct trigger *trigger;
	uint64_t realtime;	       /* of that, in ns */
	int client;		       /* or -1 */
	const struct summary *summary; /* or NULL, and there is a failure */
	const char *failure;
	const GArray *triggers; /* all that it marks */
};

/* None of them may call the recorder's commands. */
struct recorder_callbacks {
	void *data;
	/* Optional: at each tick, and often during a wait for a file. */
	void (*tick)(void *data);
	/* Optional: the end has begun, and only the writing is left. */
	void (*stopping)(void *data);
	/*
	 * The last call, made while the module still has the recording. There
	 * is no summary if that was discarded or never started.
	 */
	void (*done)(void *data, const struct summary *summary);

	/*
	 * With files: output to @name is blocked. @rest says that the trace has
	 * ended, and only the rest of it is waiting to be written.
	 */
	void (*stalled)(void *data, const char *name, bool rest);

	/* In flight mode: called in a snapshot's process, to close descriptors. */
	void (*forked)(void *data);
	/* In flight mode: a snapshot has been written, or has failed. */
	void (*snapshot)(void *data, const struct snapshot_news *news);
};

struct recorder_config {
	/* Packets go to the caller's service if there is one, or else to files. */
	struct smb_arbiter *arbiter;
	uint32_t buffers[NR_STREAMS];
	struct files_config files;
	struct flight_config flight;

	bool is_unattended; /* nobody reads its messages, so the status keeps a failure */
	uint64_t duration;
	uint64_t tick_period; /* the rings are read at least this often */
	uint64_t poll_period; /* of the counters */
	int interrupt_fds[2]; /* readable when the user wants the end; or -1 */
	struct recorder_callbacks callbacks;
};

#endif
