// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/peers.h"

/* Bounds on searches, so that each wait takes constant time. */
#define ROWS_MAX 64
#define CHILDREN_MAX 256
#define GENERATIONS_MAX 4
/* A parent that sleeps for less at a time may be polling for its child. */
#define POLLING_NS 100000000
#define EXIT_NS 2000000

/* Whether the thread is on its way out at @time: it dies before it next sleeps. */
static bool is_exiting(const struct thread *thread, int64_t time)
{
	const struct strip *states = thread->states;
	uint32_t row;

	if (!states || (!thread->end && thread->state < STATE_DEAD))
		return false;

	row = strip_search(states, 0, time);
	for (int i = 0; i < ROWS_MAX && row < states->count; i++, row++) {
		enum thread_state state = state_in(states->rows[row].data);

		if (state >= STATE_DEAD || state == STATE_SLEEPING)
			return state >= STATE_DEAD;
	}
	return false;
}

/* Whether a wait's waker ended it by its own end. A joiner is woken just before that. */
static bool is_by_exit(const struct walk *w, const struct waiting *waiting)
{
	const struct thread *waker = waiting->waker;
	const struct sequel *sequel = waiting->sequel;
	int64_t end = sequel ? sequel->waker_end : waker ? waker->end : 0;
	int64_t woken = sequel ? sequel->woken_at : waiting->span.end;

	return waker && end &&
	       (end - woken < EXIT_NS ||
		g_str_has_prefix(model_text(w->model,
					    waiting->wait->waker_call),
				 "exit"));
}

/* A daemon whose parent left before @time is nobody's child any more. */
static bool descends(const struct process *process, const struct process *from,
		     int64_t time)
{
	for (int i = 0; process && i <= GENERATIONS_MAX; i++) {
		if (process == from)
			return true;
		if (i && process->end >= 0 && process->end < time - EXIT_NS)
			return false;
		process = process->parent;
	}
	return false;
}

static bool last_sleep(const struct walk *w, const struct thread *thread,
		       int64_t time, struct waiting *waiting)
{
	uint32_t row = thread->states ? strip_at(thread->states, time).row :
					NO_ROW;

	for (int i = 0; i < ROWS_MAX && row != NO_ROW; i++, row--) {
		struct span span = strip_span(thread->states, row);

		if (state_in(span.data) == STATE_SLEEPING &&
		    span.start < time) {
			habits_read(w->habits, thread, &span, waiting);
			return true;
		}
	}
	return false;
}

/* Whether it acts at @time because its time is up, as timeout(1) does. */
static bool is_watchdog(const struct walk *w, const struct thread *thread,
			int64_t time)
{
	struct waiting waiting;

	if (!last_sleep(w, thread, time, &waiting))
		return false;
	/* A shell has sleep(1) keep the time. */
	if (is_by_exit(w, &waiting) &&
	    !last_sleep(w, waiting.waker, waiting.span.end, &waiting))
		return false;
	return !waiting.waker && waiting_is_fruitless(&waiting);
}

/*
 * A signal is what a wait was for only if the wait had no other object. One that
 * kills just cuts it short, unless its sender had been the one with work to do: a
 * thread that ends its process, or a script that ends the server that it has used.
 */
static bool was_for_signal(const struct walk *w, const struct waiting *waiting)
{
	const struct thread *sender = waiting->waker;
	enum idle_place place = waiting->class.place;

	if (waiting->class.kind == WAIT_SIGNAL)
		return true;
	if (!is_exiting(waiting->thread, waiting->span.end))
		return place == IDLE_TIMER || place == IDLE_CHILD ||
		       place == IDLE_POLL;
	return sender->process == waiting->thread->process ||
	       (walk_is_on_path(w, sender) &&
		!is_watchdog(w, sender, waiting->span.end));
}

/* Make and ninja learn of a child's end from a signal or a pipe, and not from wait(). */
static bool is_awaited(const struct walk *w, const struct waiting *waiting)
{
	const struct thread *waker = waiting->waker;
	bool is_signal = waiting->ending == ENDING_SIGNAL;

	if (waiting->class.place == IDLE_NEVER &&
	    !(is_signal && was_for_signal(w, waiting)))
		return false;
	if (!descends(waker->process, waiting->thread->process,
		      waiting->span.end))
		return false;
	/* The child of a vfork() lets its parent go on as it execs. */
	return is_by_exit(w, waiting) ||
	       (waiting->class.kind == WAIT_CHILD && !is_signal);
}

static struct peer find_child(const struct walk *w,
			      const struct waiting *waiting, int64_t time)
{
	const struct process_habits *all = w->habits->processes;
	const struct wait_object *object = waiting->class.object;
	const struct process *child = all[waiting->thread->process->id].child;
	struct peer peer = { .is_awaited = true };

	for (int i = 0; child && i < CHILDREN_MAX;
	     i++, child = all[child->id].older) {
		if (child->start > time ||
		    (child->end >= 0 && child->end < time) || !child->leader)
			continue;
		if (object && object->type == OBJECT_CHILD &&
		    object->identity == child->pid)
			return (struct peer){ child->leader,
					      .is_awaited = true };
		peer.is_inferred = peer.thread ||
				   waiting->class.kind != WAIT_CHILD;
		peer.thread = peer.thread ?: child->leader;
	}
	return peer;
}

/* A peer that mostly had nothing to do was not what held it up. */
static struct peer if_busy(const struct walk *w, const struct thread *thread,
			   const struct span *wait)
{
	return (struct peer){
		thread && habits_is_busy(w->habits, thread, wait) ? thread :
								    NULL,
		.is_inferred = true
	};
}

static struct peer find_absent(const struct walk *w,
			       const struct waiting *waiting)
{
	const struct span *span = &waiting->span;
	int64_t middle = span->start + (span->end - span->start) / 2;
	enum step_kind kind = waiting->class.kind;

	if (waiting->wait->owner)
		return (struct peer){ waiting->wait->owner,
				      .is_awaited = kind == WAIT_JOIN };
	if (kind == WAIT_CHILD || kind == WAIT_SIGNAL)
		return find_child(w, waiting, middle);
	if (kind == WAIT_TIMER && span->end - span->start < POLLING_NS)
		return if_busy(w, find_child(w, waiting, middle).thread, span);
	if (kind == WAIT_PIPE)
		return (struct peer){ habits_other_end(w->habits, waiting),
				      .is_inferred = true };
	return if_busy(w, habits_other_end(w->habits, waiting), span);
}

struct peer peer_find(const struct walk *w, const struct waiting *waiting)
{
	const struct thread *waker = waiting->waker;

	switch (waiting->class.kind) {
	case WAIT_STOPPED:
		return (struct peer){ .thread = state_in(waiting->span.data) ==
								STATE_STOPPED ?
							NULL :
							waker };
	case WAIT_MEMORY:
	case WAIT_FROZEN:
		return (struct peer){};
	case WAIT_IDLE:
		/* Whichever program next gave it work has nothing to do with us. */
		if (waker && !waker->process->is_kthread &&
		    waker->process != waiting->thread->process)
			waker = NULL;
		return (struct peer){ .thread = waker };
	default:
		break;
	}

	if (waker && is_awaited(w, waiting))
		return (struct peer){ waker, .is_awaited = true };
	if (waker &&
	    (waiting->ending != ENDING_SIGNAL || was_for_signal(w, waiting)))
		return (struct peer){
			waker, .is_inferred = waiting->is_waker_inferred
		};
	/* A wait that a loss cut may have been for anyone. */
	return waiting->ending ? find_absent(w, waiting) : (struct peer){};
}

static bool is_earlier_try(const struct waiting *tried,
			   const struct waiting *waiting)
{
	/* A timer can end one step of a call, such as its I/O, and the next wait is for another. */
	if (!waiting_is_fruitless(tried) ||
	    tried->wait->function != waiting->wait->function ||
	    (tried->waker && tried->class.kind == WAIT_SIGNAL))
		return false;
	/* The kernel polls for some things, such as the end of a file's lease. */
	if (!waiting->use)
		return tried->wait->call == waiting->wait->call;
	for (int i = 0; i < WAIT_OBJECTS_MAX; i++)
		if (objects_are_one(tried->wait->objects[i],
				    waiting->class.object))
			return true;
	return false;
}

int64_t peer_first_try(struct walk *w, const struct waiting *waiting,
		       int64_t from)
{
	const struct thread *thread = waiting->thread;
	int64_t start = waiting->span.start, running = 0;
	struct span span = waiting->span;
	struct waiting tried;

	if (waiting->use ?
		    !waiting->use->has_retries :
		    waiting->class.kind != WAIT_CALL || !waiting->wait->call)
		return start;

	while (span.row && span.start > from) {
		enum thread_state state;

		span = strip_span(thread->states, span.row - 1);
		state = state_in(span.data);
		w->credit--;
		if (state == STATE_RUNNING)
			running += span.end - span.start;
		if (state == STATE_RUNNING || state_wants_cpu(state))
			continue;
		if (!state_is_waiting(state))
			break;

		/* If it did much between two tries, it was not just waiting. */
		habits_read(w->habits, thread, &span, &tried);
		if (!is_earlier_try(&tried, waiting) ||
		    running > (span.end - span.start) / 4)
			break;
		start = span.start;
		running = 0;
	}
	return start;
}
