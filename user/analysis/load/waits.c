// SPDX-License-Identifier: GPL-2.0-only
/* Adds what wakings and dumps say of a wait to the state that its switch began. */

#include "analysis/load/loader.h"

struct sleeper {
	struct thread *thread;
	uint32_t data;
};

GArray *waits_sleepers_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct sleeper));
}

/* Of a wait whose switch is not in the trace. It is 0 if @stored does not say. */
static uint32_t state_of(struct loader *l, const struct stored_wait *stored)
{
	enum thread_state state = state_of_switch(stored->state, false);

	if (!state_is_waiting(state))
		return 0;
	if (state == STATE_BLOCKED)
		state = stored->is_io ? STATE_BLOCKED_IO : STATE_BLOCKED_NO_IO;
	return state_data(state, wait_table_merge(l->waits, 0, stored));
}

/* A thread that no event has named since every CPU was watched slept all that time. */
static void sleep_from_start(struct loader *l, struct thread *thread,
			     uint32_t data)
{
	struct strip *states;

	if (!data || thread->state != STATE_NONE)
		return;

	states = states_of(l, thread);
	strip_add(states, MAX(l->watched_since, states->last), data);
	thread->state = state_in(data);
}

/* No event is missing from @time on. */
void waits_watch(struct loader *l, int64_t time)
{
	const struct sleeper *sleepers = (void *)l->sleepers->data;

	l->watched_since = time;
	for (unsigned int i = 0; i < l->sleepers->len; i++)
		sleep_from_start(l, sleepers[i].thread, sleepers[i].data);
	g_array_set_size(l->sleepers, 0);
}

/*
 * A dump can be a little later than the last event, and a waking can follow a loss.
 * So one that names another call is of another wait.
 */
static void add_to_last(struct loader *l, struct thread *thread,
			const struct stored_wait *stored)
{
	uint32_t *data = &thread->states->rows[thread->states->count - 1].data;
	uint32_t call = state_wait(l->model, *data)->call;

	if (state_is_waiting(state_in(*data)) &&
	    (!call || !stored->call || call == stored->call))
		*data = state_data(state_in(*data),
				   wait_table_merge(l->waits,
						    state_detail(*data),
						    stored));
}

void waits_end(struct loader *l, struct thread *thread,
	       const struct stored_wait *stored)
{
	if (state_is_waiting(thread->state))
		add_to_last(l, thread, stored);
	else if (thread->state == STATE_NONE && l->watched_since >= 0)
		sleep_from_start(l, thread, state_of(l, stored));
}

/*
 * A thread that gets a CPU with no waking since it slept was woken on its way to
 * sleep. So its wait took no time, and it has wanted a CPU from its switch on.
 */
void waits_end_early(struct loader *l, struct thread *thread)
{
	if (state_is_waiting(thread->state)) {
		add_to_last(l, thread, thread->early_wait);
		strip_add(thread->states, thread->states->last,
			  state_data(STATE_RUNNABLE, thread->early_waker));
	}
	thread->early_wait = NULL;
}

void waits_follow_sleeper(struct loader *l, const struct trace_event *event)
{
	struct sleeper sleeper = { .thread = tracker_thread(l->tracker,
							    event->tid) };

	if (event->is_early)
		return;
	if (l->watched_since >= 0) {
		schedule_settle(l, sleeper.thread, event->time);
		waits_end(l, sleeper.thread, event->wait);
	} else {
		sleeper.data = state_of(l, event->wait);
		g_array_append_val(l->sleepers, sleeper);
	}
}

/* On a machine that hangs altogether, there may have been no switch. */
void waits_finish(struct loader *l)
{
	if (l->watched_since < 0)
		waits_watch(l, l->model->facts.start);
}
