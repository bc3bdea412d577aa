/* SPDX-License-Identifier: GPL-2.0-only */
/* A connection to Perfetto's traced as a producer: commands come in, chunks go out. */
#ifndef SERVICE_TRACED_H
#define SERVICE_TRACED_H

#include "smb/service.h"
#include "wire/message.h"

#define TRACED_SDK_NAME "Ringside"

struct traced;

/* These run from the main loop. Only closed() may free the connection. */
struct traced_handlers {
	/* The time to call traced_offer(). */
	void (*connected)(void *data);
	void (*closed)(void *data, const char *why);

	/* @config is a DataSourceConfig. */
	void (*setup)(void *data, uint64_t instance, GBytes *config);
	void (*start)(void *data, uint64_t instance);
	void (*stop)(void *data, uint64_t instance);
	void (*flush)(void *data, uint64_t request, const uint64_t *instances,
		      size_t count);
	void (*clear)(void *data, const uint64_t *instances, size_t count);
	/* Follows each command and each answered sync: congestion may have ended. */
	void (*progress)(void *data);
};

/* Takes the socket @fd. @name, the producer's, is borrowed. */
struct traced *traced_new(int fd, const char *name,
			  const struct traced_handlers *handlers, void *data);
void traced_free(struct traced *traced);

/* It can be written to from the first setup on. */
struct service *traced_service(struct traced *traced);
bool traced_shares_memory(const struct traced *traced);

/* @id shows in the service's state. Each start and stop must be answered. */
void traced_offer(struct traced *traced, const char *name, uint64_t id);
void traced_started(struct traced *traced, uint64_t instance);
void traced_stopped(struct traced *traced, uint64_t instance);

/* Returns a ticket, which is reached once traced has handled all earlier calls. */
uint64_t traced_sync(struct traced *traced);
bool traced_reached(const struct traced *traced, uint64_t ticket);

#endif
