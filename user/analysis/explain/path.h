/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state of a walk back along a critical path.
 *
 * While the thread on the path waits for another, the path is that other's. A stack
 * of frames says who is waiting for whom. Time moves back only as it is charged, so
 * the charges add up to the stretch that was walked, whatever the trace holds.
 */
#ifndef ANALYSIS_EXPLAIN_PATH_H
#define ANALYSIS_EXPLAIN_PATH_H

#include "analysis/explain/tree.h"

/* Which of its own time the thread that a walk starts from is charged for. */
enum walk_scope {
	WALK_ALL,
	WALK_WORK,    /* not its waits for work */
	WALK_HOLDUPS, /* nor its running */
};

/* What an event loop did while one client waited for it. */
struct loop {
	bool is_surveyed;
	bool is_shared;
	uint8_t idle_percent;
	uint32_t connections;
	int64_t first_idle; /* when its first wait for events began */
};

struct frame {
	const struct thread *thread;
	int64_t from; /* the frame ends when the walk gets here */
	int64_t end;
	struct step *context; /* its time goes to steps below this */
	struct span span;     /* the thread's state that the walk is in */
	uint32_t epoch_first; /* the first row of that one's epoch */

	/* The wait by which the path came into this process. */
	const struct wait_object *entry; /* or NULL */
	const struct thread *owner;	 /* of that lock, or NULL */
	bool is_for_other;		 /* it came from another process */
	bool is_for_client;		 /* through a socket that it serves */
	struct loop loop;

	bool is_in_fsync;
	int64_t resume; /* where the walk goes on after it; or 0, for there */
	unsigned int shadowed; /* the thread's last depth, as in struct walk */
};

struct walk {
	const struct model *model;
	const struct habits *habits;
	struct tree *tree;
	enum walk_scope scope;
	const bool *members; /* by process id: the subject's own; or NULL */
	const struct process *serial; /* gets a step of its own; or NULL */
	bool is_async; /* the thread has other work during the stretch too */
	struct crossings *crossings; /* or NULL */
	bool is_away; /* it goes on with the path of another machine's walk */

	int64_t time;
	int64_t length; /* of the stretch that is being walked */
	GArray *frames;
	unsigned int *depths; /* by thread id: its last frame's index + 1, or 0 */
	unsigned int *visits; /* by process id: how many frames it has */
	bool is_in_cpu_wait;

	/* How many more states may be read, and by how many that may be overdrawn. */
	int64_t credit;
	int64_t reserve;

	/*
	 * If not 0, the thread's own states that are shorter than @interval are
	 * sampled, one for each so much of their time. @due is the time to the next.
	 */
	int64_t interval;
	int64_t due;

	/* What the scope left out. */
	int64_t idle;
	int64_t unknown;
	/* A server's running between two waits for work. */
	struct instance burst;
	struct instance longest_burst;
};

void walk_init(struct walk *w, const struct habits *habits);
void walk_clear(struct walk *w);

/* This moves the other frames in memory. */
void path_push(struct walk *w, struct frame frame);
void path_pop(struct walk *w);
/* Charges @step with the time back to @start, and moves there. */
void path_charge(struct walk *w, struct step *step, int64_t start);
/*
 * The path has come back to a thread that is on it, as from a child to the fork.
 * If that one was not running, they wait for each other and it leads nowhere.
 */
bool path_return_to(struct walk *w, const struct thread *thread);
/* Gives what is left of the top frame to @thread. */
bool path_hand_over(struct walk *w, const struct thread *thread);

static inline struct frame *path_top(const struct walk *w)
{
	return &g_array_index(w->frames, struct frame, w->frames->len - 1);
}

static inline bool walk_is_at_subject(const struct walk *w)
{
	return w->frames->len == 1 && !w->is_away;
}

/* Whether the walk is at the subject's own thread, of whose time it takes only a part. */
static inline bool walk_is_choosing(const struct walk *w)
{
	return w->scope != WALK_ALL && w->frames->len == 1;
}

static inline bool walk_is_on_path(const struct walk *w,
				   const struct thread *thread)
{
	return w->depths[thread->id];
}

/*
 * The subject's own waits are looked into while there is credit. Beyond that, only
 * one that outweighs all of its step's earlier ones is.
 */
static inline bool walk_can_follow(const struct walk *w,
				   const struct step *step, int64_t length)
{
	return !walk_is_at_subject(w) || w->credit > 0 ||
	       (w->credit > -w->reserve &&
		length > step->total - step->unfollowed);
}

/* Charges @step with a wait that cannot be followed, for tree_spread() to share out. */
static inline void walk_leave(struct walk *w, struct step *step, int64_t start)
{
	tree_charge(w->tree, step, start, w->time, w->time - start);
	step->unfollowed =
		MIN(step->unfollowed + tree_scaled(w->tree, w->time - start),
		    TIME_MAX);
	w->tree->is_estimate = true;
}

/* Until the path has left them, all of the subject's tasks share their steps. */
static inline uint32_t actor_in(const struct step *context,
				const struct thread *thread)
{
	return context->key.actor ? thread->process->name : 0;
}

#endif
