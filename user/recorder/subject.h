/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording is of: its recorder, command and filter, by the host's ids. */
#ifndef RECORDER_SUBJECT_H
#define RECORDER_SUBJECT_H

#include "capture/control.h"
#include "smb/writer.h"

struct subject {
	uint32_t recorder;
	uint32_t launcher; /* that is yet to start the command, or 0 */
	uint32_t command;  /* or 0 */
	GArray *pids;
	char *workloads; /* these three are NULL without that filter */
	char **globs;
	GHashTable *
		matched; /* the topmost paths that they match; a removed one maps to NULL */
	bool is_written;
};

/* @launcher is 0 if there is no command. @subject needs clearing even after a failure. */
bool subject_init(struct subject *subject, struct control *control,
		  const struct capture_filter *filter, uint32_t launcher,
		  GError **error);
void subject_clear(struct subject *subject);

/* The command is the first child of the launcher to run a program. */
void subject_follow_exec(struct subject *subject,
			 const struct ringside_task *exec);
/* A cgroup is there, or has been removed. */
void subject_add_cgroup(struct subject *subject, const char *path);
void subject_remove_cgroup(struct subject *subject, const char *path);

void subject_write(struct subject *subject, struct smb_writer *writer,
		   uint64_t time);

#endif
