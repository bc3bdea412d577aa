/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A socket by which other users fire a flight recorder's trigger. Its access list
 * says who may, and nothing is ever sent back through it.
 */
#ifndef CLI_DOORBELL_H
#define CLI_DOORBELL_H

#include <sys/types.h>

#include "base/error.h"

#define DOORBELL_FOLDER "/run/ringside"
#define DOORBELL_TEXT_MAX 127

char *doorbell_path(const char *name);
/* Returns a socket, or -1. @users holds uid_t. */
int doorbell_open(const char *path, const GArray *users, GError **error);
/* Never waits. @pid is the sender. */
bool doorbell_hear(int fd, char text[DOORBELL_TEXT_MAX + 1], pid_t *pid);
/* Sets errno on failure. */
bool doorbell_ring(const char *path, const char *text);

#endif
