/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes processes and threads to the trace: their names, parents and cgroups. */
#ifndef SOURCES_PROCESSES_PROCESSES_H
#define SOURCES_PROCESSES_PROCESSES_H

#include "sources/slices/tracks.h"
#include "tables/cgroups.h"

struct processes {
	struct tasks *tasks;
	struct cgroups *cgroups;
	struct tracks *tracks;
	struct smb_writer *tree_writer;
	struct smb_writer *bundle_writer;
};

/*
 * Applies @record to the tables, and writes it and what it changed. A bundle must be
 * open. Records, dumped ones included, must come in order of time.
 */
void processes_follow(const struct processes *processes,
		      const struct ringside_task *record, uint64_t time);
/* Describes all that are alive. No bundle may be open. */
void processes_restate(const struct processes *processes, uint64_t time);

#endif
