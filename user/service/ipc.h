/* SPDX-License-Identifier: GPL-2.0-only */
/* Remote procedure calls over a socket of Perfetto's traced. None ever blocks. */
#ifndef SERVICE_IPC_H
#define SERVICE_IPC_H

#include "wire/message.h"

struct ipc;

/* These run from the main loop. Only closed() may free the connection. */
struct ipc_handlers {
	void (*bound)(void *data);
	void (*closed)(void *data, const char *why);
};

/* @reply may be NULL, for an empty one. */
typedef void ipc_replied(void *data, GBytes *reply, bool more);

/* Takes the socket @fd. */
struct ipc *ipc_new(int fd, const char *port,
		    const struct ipc_handlers *handlers, void *data);
void ipc_free(struct ipc *ipc);

/*
 * Once bound. Without @replied, no reply is asked for; without a @type there are
 * no arguments. A call that fails closes the connection.
 */
void ipc_call(struct ipc *ipc, const char *method, const pb_msgdesc_t *type,
	      const void *arguments, ipc_replied *replied);
void ipc_call_encoded(struct ipc *ipc, const char *method,
		      const uint8_t *arguments, size_t size,
		      ipc_replied *replied);

/* The descriptor that came last, for the caller to close; or -1. */
int ipc_take_fd(struct ipc *ipc);
/* Drops all calls from now on, and has closed() follow. */
void ipc_fail(struct ipc *ipc, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
