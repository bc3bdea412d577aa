/* SPDX-License-Identifier: GPL-2.0-only */
/* The viewer's queries: the processes, and what is under a click. */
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

/* A slice, a counter's value, a thread's state, or a gap in a CPU's data. */
struct detail {
	struct place place;
	bool is_gap;
	int64_t lost; /* in that */
	const struct slice *slice;
	const double *value;
	struct thread *thread;

	/* The rest is about that state, and the wait and the waking around it. */
	uint32_t state;
	int64_t latency; /* from the waking to this run, or -1 */
	bool is_woken_by_irq;
	struct thread *waker; /* or NULL */
	struct place waking;  /* on the waker's track */
	struct span before; /* the wait that the waking ended; or its data is 0 */
	const char *file;   /* that the wait was syncing, or NULL */
	uint32_t stack;
};

/* A new list of struct process_summary, for the processes that have tracks. */
GPtrArray *inspect_processes(const struct model *model);
/* The track of a thread's states, or NULL. */
const struct track *inspect_states(const struct model *model,
				   struct thread *thread);

/* The counter of the heap that is called @name. */
const struct track *inspect_heap(const struct model *model,
				 struct process *process, uint32_t name);

struct detail inspect_slice(const struct model *model,
			    const struct slice *slice);
struct detail inspect_at(const struct model *model, const struct track *track,
			 uint32_t level, int64_t time);
/* The first that begins between @start and @end. */
struct detail inspect_next(const struct model *model, const struct track *track,
			   int64_t start, int64_t end);
/*
 * What a row of a table means by a time and a length: the span that is just so, or else
 * what is there at @start, or else the next.
 */
struct detail inspect_near(const struct model *model, const struct track *track,
			   int64_t start, int64_t end);
/* The same, among all of a thread's tracks. */
struct detail inspect_thread(const struct model *model, struct thread *thread,
			     int64_t start, int64_t end);

#endif
