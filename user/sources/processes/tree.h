/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SOURCES_PROCESSES_TREE_H
#define SOURCES_PROCESSES_TREE_H

#include "smb/writer.h"
#include "tables/tasks.h"

/* A ProcessTree packet for @task: its thread, and its process if it leads. */
void tree_write(struct smb_writer *writer, uint64_t time, struct tasks *tasks,
		const struct task *task);
/* Its thread alone. */
void tree_write_thread(struct smb_writer *writer, uint64_t time,
		       struct tasks *tasks, const struct task *task);

#endif
