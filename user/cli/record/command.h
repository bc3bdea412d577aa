/* SPDX-License-Identifier: GPL-2.0-only */
/* The command that is recorded. It starts as if its user had typed it. */
#ifndef CLI_RECORD_COMMAND_H
#define CLI_RECORD_COMMAND_H

#include <signal.h>

#include "base/error.h"

struct command {
	char **argv;
	char **environment; /* NULL for ours */
	bool stdout_to_stderr;
	/* What this process had before it changed them for itself. */
	sigset_t signal_mask;
	unsigned long actions[NSIG][4]; /* each as the kernel has it */
	int nice;

	pid_t pid;  /* 0 unless it is running */
	int status; /* as a shell would give it */
};

/* Notes what the command is to inherit, so call it before changing any of that. */
void command_init(struct command *command, char **argv);
/* Sets the status to 126 or 127 on failure. */
bool command_start(struct command *command, GError **error);
/* Returns whether it has just ended. */
bool command_reap(struct command *command);

#endif
