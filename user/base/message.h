/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends bytes, or messages of a known size, with descriptors over a Unix socket. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include <stdbool.h>
#include <sys/types.h>

#define MESSAGE_FDS_MAX 2

/*
 * As send() and recv(), with @count descriptors, MESSAGE_FDS_MAX at most. Those
 * that did not come are -1.
 */
ssize_t send_with_fds(int socket, const void *data, size_t size, const int *fds,
		      size_t count, int flags);
ssize_t receive_with_fds(int socket, void *data, size_t size, int *fds,
			 size_t count);

/* In both, a descriptor of -1 means none. If @fd is NULL, none is accepted. */
bool message_send(int socket, const void *message, size_t size, int fd);
bool message_receive(int socket, void *message, size_t size, int *fd);
/* Returns whether a message, or the end, came in time. */
bool message_wait(int socket, int timeout_ms);

#endif
