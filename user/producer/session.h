/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The instances of our data sources in one of traced's tracing sessions. Each
 * linux.perf gets a struct session to itself: it has its own recording, and it
 * conflicts with traced_perf, while the rest conflict with traced_probes.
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

/* Nothing is recorded until this is called. session_yield() may still follow. */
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

/*
 * Does what can be done by now, and answers traced. Returns whether a flush or
 * an end is still waiting for room.
 */
bool session_advance(struct session *session);
/* Whether it has ended and traced has stopped all of it. */
bool session_is_over(const struct session *session);

#endif
