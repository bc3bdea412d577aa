/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes processes and threads to the trace, in ProcessTree packets. */
#ifndef SOURCES_PROCESSES_PROCESSES_H
#define SOURCES_PROCESSES_PROCESSES_H

#include "smb/writer.h"
#include "tables/tasks.h"

/* Calls tasks_follow(), and writes what changed. False if the record was ignored. */
bool processes_follow(struct tasks *tasks, struct smb_writer *writer,
		      const struct ringside_task *record, uint64_t time);
/* Writes the tree of all that are alive. */
void processes_restate(struct tasks *tasks, struct smb_writer *writer,
		       uint64_t time);

#endif
