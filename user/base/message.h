/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages of a known size over a Unix socket, each with at most one descriptor. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

/* In both, a descriptor of -1 means none. If @fd is NULL, none is accepted. */
bool message_send(int socket, const void *message, size_t size, int fd);
bool message_receive(int socket, void *message, size_t size, int *fd);
/* Returns whether a message, or the end, came in time. */
bool message_wait(int socket, int timeout_ms);

#endif
