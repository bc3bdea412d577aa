/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the records of forks, execs, renames and exits as ftrace's events. */
#ifndef SOURCES_EVENTS_LIFECYCLE_H
#define SOURCES_EVENTS_LIFECYCLE_H

#include "smb/writer.h"
#include "uapi/records.h"

/* As an event of the open bundle, if the kernel has one for it. */
void lifecycle_write(struct smb_writer *writer, uint64_t time,
		     const struct ringside_task *task);
/* For a tid that was reused: a typed event would make importers end the new task. */
void lifecycle_write_late_free(struct smb_writer *writer, uint64_t time,
			       const struct ringside_task *task);

#endif
