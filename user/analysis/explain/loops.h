/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where the path must not go by wakers. An event loop, or a worker of Go or tokio,
 * is woken for each of its clients, so its last waker is usually a bystander. The
 * sockets tell whether it had others, and sometimes which upstream it was asking.
 */
#ifndef ANALYSIS_EXPLAIN_LOOPS_H
#define ANALYSIS_EXPLAIN_LOOPS_H

#include "analysis/explain/path.h"

/* A request that a loop made of another server. */
struct exchange {
	struct waiting answer; /* the loop's wait that the answer ended */
	int64_t asked;
};

/* Whether this wait of the frame's thread could have been ended for anyone. */
bool loop_may_be_shared(const struct walk *w, const struct frame *f,
			const struct waiting *waiting);
/*
 * Fills in @f->loop. Returns true, with @exchange, if the loop is shared and one
 * of its own requests accounts for most of the frame.
 */
bool loop_survey(struct walk *w, struct frame *f, const struct waiting *waiting,
		 struct exchange *exchange);
/* When the waker of @answer took up that request, no earlier than @from; or -1. */
int64_t loop_asked(struct walk *w, const struct waiting *answer, int64_t from);

#endif
