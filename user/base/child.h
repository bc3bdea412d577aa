/* SPDX-License-Identifier: GPL-2.0-only */
/* A small process that serves this one over a socket, and dies with it. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <sys/types.h>

#include "base/error.h"

/* The child's only descriptors. */
#define CHILD_SOCKET 0
#define CHILD_FILE 1

struct child {
	pid_t pid; /* 0 in the child */
	int socket;
};

/*
 * Returns in both processes, as fork() does. The child has every signal
 * blocked, and @file, unless that is -1, as CHILD_FILE.
 */
bool child_fork(struct child *child, const char *name, int file,
		GError **error);
/* Hangs up, and waits up to @patience_ms for the child to exit. It is not killed. */
void child_end(struct child *child, unsigned int patience_ms);

#endif
