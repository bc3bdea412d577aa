/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unix sockets between two ringside processes. Their names are abstract, so
 * anyone can reach one, and each side checks who the other is.
 */
#ifndef BASE_CONTACT_H
#define BASE_CONTACT_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* The kernel picks five hex digits. */
#define CONTACT_NAME_SIZE 6

/* What a verb asks of a flight recorder. */
enum contact_request {
	ASK_FOR_SNAPSHOT,
	ASK_FOR_RELOAD,
};

int contact_listen(char name[CONTACT_NAME_SIZE], GError **error);
/* The next waiting peer that is root or this user, or -1. Never blocks. */
int contact_accept(int listener);
/* -1 unless @name's owner is @uid. */
int contact_connect(const char *name, uid_t uid);
/* One byte, with up to two descriptors. */
bool contact_send(int fd, uint8_t byte, const int *fds, size_t count);
/* The byte, or -1. Of @count descriptors, those that did not come are -1. */
int contact_receive(int fd, int *fds, size_t count);
/* The byte that has come, or -1. Its descriptors stay in the socket. */
int contact_peek(int fd);
/* Sends a space as a keepalive to a peer that waits for JSON. Never blocks. */
void contact_beat(int fd);
/* Waits for a second at most, as the peer may be suspended. */
void contact_reply(int fd, const char *text);
/* The process at the other end, or 0. */
pid_t contact_peer(int fd);

#endif
