/* SPDX-License-Identifier: GPL-2.0-only */
/* Threads that will never go on by themselves. No waker leads to these. */
#ifndef ANALYSIS_EXPLAIN_DEADLOCK_H
#define ANALYSIS_EXPLAIN_DEADLOCK_H

#include "analysis/explain/habits.h"

struct deadlock {
	/* Each waits for the next one's lock, and the last for the first's. */
	GArray *waits; /* struct waiting */
	int64_t start; /* when the last of them began */
	int64_t end;
};

/* A list of those that still held at @time, or until their threads were killed. */
GPtrArray *deadlocks_find(const struct habits *habits, int64_t time);
/*
 * Whether all of @process's threads were stuck on futexes then, whose owners may
 * not be known. If so, returns them in no order, having added that to @list.
 */
const struct deadlock *deadlock_suspect(const struct habits *habits,
					const struct process *process,
					int64_t time, GPtrArray *list);

#endif
