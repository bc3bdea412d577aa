/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks a thread's critical path backwards, and charges each nanosecond to a tree. */
#ifndef ANALYSIS_EXPLAIN_WALK_H
#define ANALYSIS_EXPLAIN_WALK_H

#include "analysis/explain/path.h"

/* Set the walk's tree and scope first. */
void walk_thread(struct walk *w, const struct thread *thread, int64_t from,
		 int64_t to);

#endif
