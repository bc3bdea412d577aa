/* SPDX-License-Identifier: GPL-2.0-only */
/* One snapshot of a flight recorder, which a child process writes. */
#ifndef RECORDER_SNAPSHOT_H
#define RECORDER_SNAPSHOT_H

#include "base/clock.h"
#include "recorder/config.h"
#include "recorder/history.h"

struct snapshot {
	struct trigger trigger;
	/*
	 * The socket of a process that waits for it, or -1. The request is left
	 * for the writer to read, as closing the file in it could block.
	 */
	int client;
	GArray *triggers; /* that the history held when it began; or NULL */
	uint64_t frozen_at;
	uint64_t followers; /* later triggers that it is meant to hold */
	pid_t writer;	    /* 0 until it has begun */
	int ended; /* readable once the writer has a result, or has died */
	struct snapshot_result *result;
	size_t result_size;
	struct stall stall;
	bool told_of_stall;
};

/* Takes @client. */
struct snapshot *snapshot_new(const struct trigger *trigger, int client);
void snapshot_free(struct snapshot *snapshot);

/* It goes to @numbered, unless the client has sent a file. */
bool snapshot_begin(struct snapshot *snapshot, struct history *history,
		    const struct recorder_config *config,
		    const struct destination *numbered, GError **error);
/* Once it has begun: whether it goes to a file that the client has sent. */
bool snapshot_is_for_client(const struct snapshot *snapshot);
/* Never waits. */
bool snapshot_has_ended(const struct snapshot *snapshot);
/* Once it has ended. Returns NULL and sets @failure if there is no file. */
const struct summary *snapshot_summary(const struct snapshot *snapshot,
				       const char **failure);

#endif
