/* SPDX-License-Identifier: GPL-2.0-only */
/* The viewer's queries: the processes, a search, and what is under a click. */
#ifndef ANALYSIS_INSPECT_H
#define ANALYSIS_INSPECT_H

#include "analysis/model/model.h"

struct process_summary {
	const struct process *process;
	const struct track *runs; /* or NULL */
	int64_t running;
};

/* Where something is drawn. */
struct place {
	const struct track *track; /* NULL if there is nothing */
	uint32_t level;
	int64_t start;
	int64_t end;
	bool is_unfinished;
};

/* A slice, a counter's value or a thread's state. The other two are NULL. */
struct detail {
	struct place place;
	const struct slice *slice;
	const double *value;
	struct thread *thread;

	/* The rest is about that state, and the wait and the waking around it. */
	uint32_t state;
	int64_t latency; /* from the waking to this run, or -1 */
	bool is_woken_by_irq;
	struct thread *waker; /* or NULL */
	struct place waking;  /* on the waker's track */
	struct span
		before; /* the wait, if this state follows it; else data is 0 */
	const char *file; /* that the wait was syncing, or NULL */
	uint32_t stack;
};

/* A new list of struct process_summary, for the processes that have tracks. */
GPtrArray *inspect_processes(const struct model *model);
/* The track of a thread's states, or NULL. */
const struct track *inspect_states(const struct model *model,
				   struct thread *thread);

struct detail inspect_slice(const struct model *model,
			    const struct slice *slice);
struct detail inspect_at(const struct model *model, const struct track *track,
			 uint32_t level, int64_t time);
/* Counts the slices whose names hold @text. If there is one at @index, sets @match. */
size_t inspect_search(const struct model *model, const char *text, size_t index,
		      const struct slice **match);

#endif
