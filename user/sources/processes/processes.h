/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows identity records, keeping the table of tasks and the trace's tree. */
#ifndef SOURCES_PROCESSES_PROCESSES_H
#define SOURCES_PROCESSES_PROCESSES_H

#include "smb/writer.h"
#include "tables/tasks.h"

/*
 * Records, dumped ones included, must come in order of time. Returns false for
 * one about an earlier holder of its tid, which importers would misapply.
 */
bool processes_follow(struct tasks *tasks, struct smb_writer *writer,
		      const struct ringside_task *record, uint64_t time);
/* Writes the tree of all that are alive. */
void processes_restate(struct tasks *tasks, struct smb_writer *writer,
		       uint64_t time);

#endif
