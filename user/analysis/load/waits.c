// SPDX-License-Identifier: GPL-2.0-only
/* Adds what wakings and dumps say of a wait to the state that its switch began. */

#include "analysis/load/loader.h"

#define DUMP_DELAY_MAX_NS 1000000000

/* One that was dumped before every CPU was covered. */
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

/* Since when every CPU has been covered at @time; or -1 if they are not. */
static int64_t covered_since(const struct model *model, int64_t time)
{
	const GArray *gaps = model->coverage.gaps;
	const struct period *first = (void *)gaps->data;
	const struct period *next = periods_find(gaps, time, TIME_MAX) ?:
					    first + gaps->len;

	if (model->facts.start < 0 ||
	    (next != first + gaps->len && next->start < time))
		return -1;
	return MAX(next != first ? next[-1].end : 0, model->facts.start);
}

/* A thread that no event has named since the last gap has slept all that time. */
static void sleep_since_gap(struct loader *l, struct thread *thread,
			    uint32_t data, int64_t time)
{
	int64_t since = covered_since(l->model, time);
	struct strip *states;

	if (!data || thread->state > STATE_UNKNOWN || since < 0)
		return;

	states = states_of(l, thread);
	strip_add(states, MAX(since, states->last), data);
	thread->state = state_in(data);
}

void waits_begin(struct loader *l, int64_t time)
{
	const struct sleeper *sleepers = (void *)l->sleepers->data;
	const struct model *model = l->model;
	int64_t start = MAX(model->coverage.start, model->facts.start);

	if (time < start)
		return;
	for (unsigned int i = 0; i < l->sleepers->len; i++)
		sleep_since_gap(l, sleepers[i].thread, sleepers[i].data, start);
	g_array_set_size(l->sleepers, 0);
}

/* A dump can be a little later than the last event, and then of another wait. */
static void add_to_last(struct loader *l, struct thread *thread,
			const struct stored_wait *stored)
{
	uint32_t *data = &thread->states->rows[thread->states->count - 1].data;
	uint32_t call = state_wait(l->model, *data)->call;

	if (!call || !stored->call || call == stored->call)
		*data = state_data(state_in(*data),
				   wait_table_merge(l->waits,
						    state_detail(*data),
						    stored));
}

void waits_end(struct loader *l, struct thread *thread,
	       const struct stored_wait *stored, int64_t time)
{
	if (G_UNLIKELY(l->sleepers->len))
		waits_begin(l, time);

	if (state_is_waiting(thread->state))
		add_to_last(l, thread, stored);
	else if (thread->state <= STATE_UNKNOWN)
		sleep_since_gap(l, thread, state_of(l, stored), time);
}

/* For a waking that does not say whether the interrupted thread had sent a packet. */
void waits_end_in_softirq(struct loader *l, struct thread *thread,
			  struct thread *interrupted)
{
	uint32_t *data = &thread->states->rows[thread->states->count - 1].data;
	struct wait wait = *state_wait(l->model, *data);

	wait.interrupted = interrupted;
	*data = state_data(state_in(*data), wait_table_id(l->waits, &wait));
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
		thread->state = STATE_RUNNABLE;
	}
	thread->early_wait = NULL;
}

/* The last dump of a whole file can come just after the time that it covers. */
static int64_t time_of_dump(const struct model *model, int64_t time)
{
	const struct period *gap =
		periods_find(model->coverage.gaps, time, time + 1);

	return gap && gap->end == TIME_MAX && !model->facts.is_cut &&
			       time - gap->start < DUMP_DELAY_MAX_NS ?
		       gap->start :
		       time;
}

static void begin_unknown(struct loader *l, struct thread *thread, int64_t time)
{
	if (thread->states)
		return;
	strip_add(states_of(l, thread), time, state_data(STATE_UNKNOWN, false));
	thread->state = STATE_UNKNOWN;
}

static void note_sequel(struct loader *l, struct thread *thread,
			const struct trace_event *event)
{
	struct sequel sequel = event->sequel;

	if (sequel.woken_at <= event->time) {
		if (thread->early_wait)
			waits_end_early(l, thread);
		return;
	}
	if (sequel.in_irq && event->wait->ending != ENDING_SENDER)
		sequel.waker = WOKEN_BY_IRQ;
	else
		sequel.waker = tracker_thread(l->tracker, sequel.waker)->id;
	thread->sequel = sequel;
}

void waits_follow_sleeper(struct loader *l, const struct trace_event *event)
{
	struct thread *thread = tracker_thread(l->tracker, event->tid);
	const struct model *model = l->model;
	int64_t time = time_of_dump(model, event->time);

	if (event->is_early)
		return;
	if (!event->wait) {
		begin_unknown(l, thread, time);
		return;
	}
	if (event->sequel.woken_at && time >= model->facts.end)
		note_sequel(l, thread, event);
	if (model->facts.start < 0 || time < model->coverage.start) {
		g_array_append_vals(
			l->sleepers,
			&(struct sleeper){ thread, state_of(l, event->wait) },
			1);
		return;
	}
	unknown_settle(l, thread, time);
	waits_end(l, thread, event->wait, time);
}
