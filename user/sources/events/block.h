/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the module's records of block requests as ftrace's block_rq events. */
#ifndef SOURCES_EVENTS_BLOCK_H
#define SOURCES_EVENTS_BLOCK_H

#include "capture/merge.h"
#include "smb/writer.h"
#include "tables/tasks.h"

/* An insertion, an issue or a completion, as an event of the open bundle. */
void block_write(struct smb_writer *writer, struct tasks *tasks,
		 const struct merged_record *record);

#endif
