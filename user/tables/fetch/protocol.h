/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Between the bridge and its helper, which is a fork of it. The bridge sends one
 * end of a new socket pair over the control socket, and the helper starts a
 * thread for that channel. The thread first sends a descriptor of its status in
 * /proc. Then it answers each request with a reply, and often an excerpt.
 * A new channel says that the bridge has given up on the one before.
 */
#ifndef TABLES_FETCH_PROTOCOL_H
#define TABLES_FETCH_PROTOCOL_H

#include "tables/fetch/locate.h"

enum fetch_operation {
	FETCH_FIND,
	FETCH_READ,
	FETCH_RELEASE,
	FETCH_DEBUG_FILE,
	FETCH_JIT_LIST,
};

struct fetch_request {
	enum fetch_operation operation;
	struct mapper mapper;
	union {
		struct identity identity;
		struct handle handle;
		struct debug_link link;
		struct jit_list list;
	};
	char path[PATH_MAX];
};

struct fetch_reply {
	bool stalled; /* it met a file system that does not answer */
	bool ours;
	struct handle handle;
	struct jit_list list;
};

/* Each message has a known size, and may carry a descriptor. -1 is none. */
bool fetch_send(int socket, const void *message, size_t size, int fd);
bool fetch_receive(int socket, void *message, size_t size, int *fd);

/* Starts the helper. Returns its control socket, or -1 with errno set. */
int helper_start(void);

#endif
