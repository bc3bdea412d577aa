/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whom a wait was for. That is usually its waker, but not if a signal cut it short,
 * and a wait that timed out or never ended has none.
 */
#ifndef ANALYSIS_EXPLAIN_PEERS_H
#define ANALYSIS_EXPLAIN_PEERS_H

#include "analysis/explain/path.h"

struct peer {
	const struct thread *thread; /* or NULL */
	const struct thread
		*circle; /* as in struct example, in place of @thread */
	bool is_inferred;
	bool is_awaited; /* the wait was for its end: it is a child, or is joined */
};

struct peer peer_find(const struct walk *w, const struct waiting *waiting);
/* When the wait began, counting earlier tries that timed out or were interrupted. */
int64_t peer_first_try(struct walk *w, const struct waiting *waiting,
		       int64_t from);

#endif
