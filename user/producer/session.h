/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The instances of our data sources in one of traced's tracing sessions. Each
 * linux.perf is set apart in its own, as it has its own recording, and yields
 * to another producer than the rest do.
 */
#ifndef PRODUCER_SESSION_H
#define PRODUCER_SESSION_H

#include "producer/config.h"
#include "service/traced.h"
#include "smb/arbiter.h"

struct session;

/* @id is traced's. All is borrowed. */
struct session *session_new(uint64_t id, struct traced *traced,
			    struct smb_arbiter *arbiter, logger *log);
void session_free(struct session *session);

/* Whether an instance with @config can still join this one. */
bool session_takes(const struct session *session, const struct config *config);
/* The data source by which a conflicting producer is recognised. */
enum source_kind session_leader(const struct session *session);
/* Takes what @config holds. */
void session_add(struct session *session, uint64_t instance,
		 const struct config *config, GBytes *encoded);
bool session_has(const struct session *session, uint64_t instance);

/* A session waits for one of these two. It can still yield after the first. */
void session_allow(struct session *session);
/* Leaves the recording to @other, a producer that was asked for the same. */
void session_yield(struct session *session, const char *other);

/* traced's commands. Those for one instance act on all. */
void session_start(struct session *session, uint64_t instance);
void session_stop(struct session *session, uint64_t instance);
void session_flush(struct session *session);
void session_restate(struct session *session);
/* Ends it before traced has asked. */
void session_leave(struct session *session);

/* Does what can be done by now, and answers traced. */
void session_advance(struct session *session);
/* Whether a flush or an end is still waiting for room. */
bool session_is_busy(const struct session *session);
/* Whether it has ended and traced has stopped all of it. */
bool session_is_over(const struct session *session);

#endif
