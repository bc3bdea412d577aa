/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What one wait cannot tell, but all of a trace's waits can: which threads serve
 * others, where each goes to wait for work, which futexes are used as locks, and
 * who is at the other end of a pipe or a socket.
 */
#ifndef ANALYSIS_EXPLAIN_HABITS_H
#define ANALYSIS_EXPLAIN_HABITS_H

#include "analysis/explain/kinds.h"
#include "analysis/model/model.h"

#define WAKERS_SAMPLED 16
/* Beside enum wait_ending: the trace ends first. */
#define STILL_WAITING NR_ENDINGS

struct object_use {
	const struct wait_object *object;
	/* A pipe's reader and writer, or a socket's server and client; or NULL. */
	const struct thread *ends[2];
	bool is_crowded;  /* more than one thread was at the first end */
	bool has_retries; /* a wait for it has timed out, or was interrupted */

	/* Of a futex. */
	bool is_lock;
	bool has_turns; /* waits for it time out as those for Python's GIL do */
	int64_t last_release; /* by a thread; or 0 */
	uint32_t wakings;
	uint32_t wakers[WAKERS_SAMPLED]; /* their ids */
};

struct thread_habits {
	const struct thread *next; /* of its process, or NULL */
	uint8_t places;		   /* a bit for each enum idle_place */
	bool serves;		   /* it waits for clients, or answers them */
	bool is_dedicated;	   /* it waits for them one at a time */
	bool takes_locks;
	bool reclaims;
};

struct process_habits {
	const struct thread *first;  /* or NULL */
	const struct process *child; /* its youngest, or NULL */
	const struct process *older; /* its next older sibling, or NULL */
	bool serves;
	/* Of its wakings in softirqs, how many there were, and how many on idle CPUs. */
	uint32_t softirqs;
	uint32_t idle_softirqs;
};

struct habits {
	const struct model *model;
	struct thread_habits *threads;	  /* by id */
	struct process_habits *processes; /* by id */
	struct known_wait *known;
	GHashTable *uses;
	GHashTable *pairs; /* of a process, and one that ran under its waking */
	GHashTable *listeners; /* by the socket's name, its use */
	bool is_complete;      /* every wait has been seen */
};

/* One wait of one thread, and all that is known of it. */
struct waiting {
	const struct thread *thread;
	struct span span;
	const struct wait *wait;
	struct wait_class class;
	struct object_use *use;	    /* or NULL */
	const struct thread *waker; /* or NULL */
	uint8_t ending;		    /* enum wait_ending, or STILL_WAITING */
	const struct sequel
		*sequel; /* if it ended after the trace did; or NULL */
	bool is_waker_inferred;
};

void habits_init(struct habits *habits, const struct model *model);
void habits_clear(struct habits *habits);

/* @span is one of @thread's waits. */
void habits_read(const struct habits *habits, const struct thread *thread,
		 const struct span *span, struct waiting *waiting);
/* Whether the thread had nothing to do, as far as the wait itself tells. */
bool habits_is_idle(const struct habits *habits, const struct waiting *waiting);
/* Whether it had work for most of @during, going by a few moments of that. */
bool habits_is_busy(const struct habits *habits, const struct thread *thread,
		    const struct span *during);
/* The one thread that is known to hold the other end of its object, or NULL. */
const struct thread *habits_other_end(const struct habits *habits,
				      const struct waiting *waiting);

static inline const struct thread_habits *habits_of(const struct habits *habits,
						    const struct thread *thread)
{
	return &habits->threads[thread->id];
}

/* Whether it ended without what it was for, so that the thread may try again. */
static inline bool waiting_is_fruitless(const struct waiting *waiting)
{
	return waiting->ending == ENDING_TIMEOUT ||
	       waiting->ending == ENDING_TIMER ||
	       waiting->ending == ENDING_SIGNAL;
}

/* Whether a thread or a packet ended it. */
static inline bool waiting_is_answered(const struct waiting *waiting)
{
	return waiting->ending == ENDING_THREAD ||
	       waiting->ending == ENDING_SENDER ||
	       waiting->ending == ENDING_PACKET;
}

static inline bool waits_in(const struct habits *habits,
			    const struct thread *thread, enum idle_place place)
{
	return habits_of(habits, thread)->places & 1U << place;
}

#define for_each_thread(each, habits, process)                 \
	for (const struct thread *each =                       \
		     (habits)->processes[(process)->id].first; \
	     each; each = habits_of(habits, each)->next)

#endif
