// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/deadlock.h"

/* Locks with a timeout, and waits that a trace's end has cut, can form a brief circle. */
#define STUCK_MIN_NS 10000000
#define EXIT_ROWS_MAX 64

/* Its wait at @time, or its last if it died before, provided that no thread ended it. */
static bool read_stuck(const struct habits *habits, const struct thread *thread,
		       int64_t time, struct waiting *waiting)
{
	struct span span = strip_at(thread->states, time - 1);
	bool has_died = thread->end && thread->end < time;

	for (int i = 0; has_died && i < EXIT_ROWS_MAX && span.row != NO_ROW &&
			state_in(span.data) != STATE_SLEEPING;
	     i++)
		span = strip_span(thread->states, span.row - 1);
	if (state_in(span.data) != STATE_SLEEPING)
		return false;

	habits_read(habits, thread, &span, waiting);
	return waiting->ending == STILL_WAITING ||
	       waiting->ending == ENDING_SIGNAL;
}

/* An owner that was read as the wait began is out of date once the lock has passed on. */
static const struct thread *owner_of(const struct waiting *waiting)
{
	if (waiting->ending != STILL_WAITING && waiting->use &&
	    waiting->use->last_release > waiting->span.start)
		return NULL;
	return waiting->wait->owner;
}

static void add_wait(struct deadlock *deadlock, const struct waiting *waiting)
{
	g_array_append_vals(deadlock->waits, waiting, 1);
	deadlock->start = MAX(deadlock->start, waiting->span.start);
	deadlock->end = MIN(deadlock->end, waiting->span.end);
}

static struct deadlock empty_until(int64_t time)
{
	return (struct deadlock){
		g_array_new(FALSE, FALSE, sizeof(struct waiting)), 0, time
	};
}

static void free_deadlock(void *deadlock)
{
	g_array_unref(((struct deadlock *)deadlock)->waits);
	g_free(deadlock);
}

static const struct deadlock *
keep_if(bool is_real, const struct deadlock *deadlock, GPtrArray *list)
{
	if (!is_real) {
		g_array_unref(deadlock->waits);
		return NULL;
	}
	g_ptr_array_add(list, g_memdup2(deadlock, sizeof(*deadlock)));
	return list->pdata[list->len - 1];
}

static void add_circle(const struct habits *habits, GPtrArray *all,
		       const struct thread *first, int64_t time)
{
	struct deadlock deadlock = empty_until(time);
	const struct thread *thread = first;
	struct waiting waiting;

	while (thread && read_stuck(habits, thread, time, &waiting)) {
		add_wait(&deadlock, &waiting);
		thread = owner_of(&waiting) == first ? NULL :
						       owner_of(&waiting);
	}
	keep_if(deadlock.end - deadlock.start >= STUCK_MIN_NS, &deadlock, all);
}

/* A thread waits for one owner, so a search that meets its own track has a circle. */
GPtrArray *deadlocks_find(const struct habits *habits, int64_t time)
{
	const GPtrArray *threads = habits->model->threads;
	g_autofree uint32_t *searches = g_new0(uint32_t, threads->len);
	GPtrArray *all = g_ptr_array_new_with_free_func(free_deadlock);
	const struct thread *start;
	struct waiting waiting;

	for_each_of(start, threads, 1) {
		const struct thread *thread = start;

		while (thread && !searches[thread->id]) {
			searches[thread->id] = start->id;
			thread = thread->states && read_stuck(habits, thread,
							      time, &waiting) ?
					 owner_of(&waiting) :
					 NULL;
		}
		if (thread && searches[thread->id] == start->id)
			add_circle(habits, all, thread, time);
	}
	return all;
}

const struct deadlock *deadlock_suspect(const struct habits *habits,
					const struct process *process,
					int64_t time, GPtrArray *list)
{
	struct deadlock hang = empty_until(time);
	int64_t last_exit = 0;
	struct waiting waiting;
	bool is_stuck = true;

	for_each_thread(thread, habits, process) {
		if (read_stuck(habits, thread, time, &waiting) &&
		    waiting.class.kind >= WAIT_LOCK &&
		    waiting.class.kind <= WAIT_JOIN)
			add_wait(&hang, &waiting);
		else if (thread->end)
			last_exit = MAX(last_exit, thread->end);
		else
			is_stuck = false;
	}

	/* Those that were not stuck must have gone before. */
	hang.start = MAX(hang.start, last_exit);
	return keep_if(is_stuck && hang.waits->len > 1 &&
			       hang.end - hang.start >= 10 * STUCK_MIN_NS,
		       &hang, list);
}
