/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing one snapshot, in a child of the flight recorder. */
#ifndef CLI_RECORD_SNAPSHOT_H
#define CLI_RECORD_SNAPSHOT_H

#include "cli/record/pipeline.h"
#include "cli/watch.h"

struct snapshot {
	struct trigger trigger;
	/*
	 * "ringside snapshot", which waits for the summary; or -1. Its request is
	 * left for the writer to read: closing the file in it could block.
	 */
	int client;

	pid_t writer;
	int result; /* readable once the writer has a summary */
	struct stall stall;
};

/* It goes to @numbered, unless the client has sent a file. */
bool snapshot_begin(struct snapshot *snapshot,
		    const struct destination *numbered,
		    struct pipeline *pipeline, GError **error);
/* Once the result is readable. Always returns a summary. */
json_t *snapshot_end(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

/* Never waits: a writer can be stuck in a file system. Takes out those gone. */
void snapshots_reap(GArray *writers);

json_t *snapshot_failure(const char *message);

#endif
