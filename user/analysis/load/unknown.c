// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes a thread's state unknown. A gap does not visit every thread: each is settled
 * when an event next names it, and at the end.
 */

#include "analysis/load/loader.h"

static bool has_known_waker(const struct strip *states)
{
	uint32_t data = strip_last_data(states);

	return state_in(data) == STATE_RUNNABLE && state_detail(data) &&
	       (states->count == 1 ||
		state_is_waiting(
			state_in(states->rows[states->count - 2].data)));
}

void unknown_from(struct thread *thread, int64_t time)
{
	struct strip *states = thread->states;

	/* A waking stays even with no length, as it tells who woke or forked it. */
	if (time > states->last || has_known_waker(states))
		strip_add(states, MAX(time, states->last),
			  state_data(STATE_UNKNOWN, true));
	else
		states->rows[states->count - 1].data = STATE_UNKNOWN;
	thread->state = STATE_UNKNOWN;
	thread->early_wait = NULL;
	thread->is_woken = false;
	thread->blocked_row = 0;
}

bool thread_is_known(const struct thread *thread)
{
	enum thread_state state =
		thread->states ? state_in(strip_last_data(thread->states)) :
				 STATE_NONE;

	return state > STATE_UNKNOWN && state < STATE_DEAD;
}

void unknown_settle(struct loader *l, struct thread *thread, int64_t time)
{
	const struct period *gap;
	uint32_t data;

	if (!thread_is_known(thread))
		return;
	data = strip_last_data(thread->states);
	gap = periods_find(
		state_in(data) == STATE_RUNNING ?
			l->model->coverage.cpus[state_detail(data)].gaps :
			l->model->coverage.gaps,
		thread->states->last, time);
	if (gap)
		unknown_from(thread, gap->start);
}
