// SPDX-License-Identifier: GPL-2.0-only
/* The runs of CPUs and the states of threads, by the same rules as Perfetto's. */

#include "analysis/load/loader.h"

static struct strip *runs_of(struct loader *l, int cpu)
{
	struct strip **runs = &l->model->runs[cpu];

	if (G_UNLIKELY(!*runs))
		*runs = track_strip(track_of_cpu(l, KIND(cpu_data), FORM_RUNS,
						 cpu, "runs"),
				    0);
	return *runs;
}

static void leave(struct loader *l, const struct trace_event *event,
		  struct thread *thread)
{
	enum thread_state state =
		state_of_switch(event->sched.state, l->has_old_states);
	struct strip *states = states_of(l, thread);
	uint32_t detail = state == STATE_PREEMPTED ? event->cpu : 0;

	if (event->wait && state_is_waiting(state))
		detail = wait_table_merge(l->waits, 0, event->wait);

	/* It got onto the CPU unseen, so its last state has no known end. */
	if (states->count && thread->state != STATE_RUNNING)
		states->rows[states->count - 1].data = 0;

	strip_add(states, event->time, state_data(state, detail));
	thread->blocked_row = states->count;
	thread->state = state;

	/* For a trace with no events of exits. */
	if (state >= STATE_DEAD && thread == thread->process->leader &&
	    thread->process->end < 0)
		thread->process->end = event->time;
	if (!thread->name)
		thread->name = event->sched.own_comm;
}

void schedule_switch(struct loader *l, const struct trace_event *event)
{
	struct thread *next = tracker_thread(l->tracker, event->sched.tid),
		      *previous;
	struct strip *runs;

	if (next->id && event->sched.comm)
		next->name = event->sched.comm;
	if (event->is_early)
		return;

	if (G_UNLIKELY(l->watched_since < 0))
		waits_watch(l, event->time);

	previous = tracker_thread(l->tracker, event->tid);
	runs = runs_of(l, event->cpu);
	if (!event->sched.is_implied && runs->count &&
	    strip_last_data(runs) != previous->id)
		runs->rows[runs->count - 1].data = 0;
	strip_add(runs, event->time, next->id);

	if (previous->id)
		leave(l, event, previous);
	if (next->id) {
		if (G_UNLIKELY(next->early_wait))
			waits_end_early(l, next);
		strip_add(states_of(l, next), event->time,
			  state_data(STATE_RUNNING, event->cpu));
		next->blocked_row = 0;
		next->prio = (int16_t)event->sched.prio;
		next->state = STATE_RUNNING;
	}
}

/* A waking by the idle task can only have come from an interrupt. */
static uint32_t waker_of(struct loader *l, const struct trace_event *event)
{
	if (event->sched.in_irq &&
	    !(event->wait && event->wait->ending == ENDING_SENDER))
		return WOKEN_BY_IRQ;
	return tracker_thread(l->tracker, event->tid)->id ?: WOKEN_BY_IRQ;
}

void schedule_wake(struct loader *l, const struct trace_event *event,
		   uint32_t tid)
{
	struct thread *thread = tracker_thread(l->tracker, tid);
	uint32_t waker;

	if (!thread->name)
		thread->name = event->sched.comm;
	if (event->is_early || !thread->id || thread->state == STATE_RUNNABLE)
		return;

	waker = waker_of(l, event);
	if (thread->state == STATE_RUNNING) {
		thread->early_waker = waker;
		thread->early_wait = event->wait;
		return;
	}

	if (event->wait)
		waits_end(l, thread, event->wait);
	thread->state = STATE_RUNNABLE;
	strip_add(states_of(l, thread), event->time,
		  state_data(STATE_RUNNABLE, waker));
}

void schedule_explain(struct loader *l, const struct trace_event *event)
{
	struct thread *thread =
		tracker_thread(l->tracker, event_number(event, "pid"));
	enum thread_state state;
	struct wait wait;
	uint32_t *data;

	if (!thread->blocked_row)
		return;

	data = &thread->states->rows[thread->blocked_row - 1].data;
	state = state_in(*data);
	if (state != STATE_BLOCKED && state != STATE_KILLABLE)
		return;

	wait = *state_wait(l->model, *data);
	wait.function = names_id(l->names, event_text(event, "caller"));
	wait.is_io = event_number(event, "io_wait");
	*data = state_data(state + (wait.is_io ? 1 : 2),
			   wait_table_id(l->waits, &wait));
}

/* A process's strips are made CPU by CPU, so its newest is the one for this CPU. */
static struct strip *strip_of_process(struct track *track, unsigned int cpu)
{
	unsigned int count = track->nr_strips;

	if (!count || track->strips[count - 1].level != cpu)
		track_strip(track, count++)->level = cpu;
	return &track->strips[count - 1];
}

/* Only now is every thread's process known. */
void schedule_finish(struct loader *l)
{
	struct model *model = l->model;
	g_autofree struct track **tracks =
		g_new0(struct track *, l->model->threads->len);

	for (unsigned int cpu = 0; cpu < model->facts.cpus; cpu++) {
		const struct strip *runs = model->runs[cpu];

		if (!runs)
			continue;
		strip_for_each(run, runs, 0, INT64_MAX) {
			struct track **track = &tracks[run.span.data];

			if (!*track)
				*track = TRACK(
					l, process_data, "runs",
					.form = FORM_TIMED,
					.process = model_thread(model,
								run.span.data)
							   ->process);
			strip_add_timed(strip_of_process(*track, cpu),
					run.span.start,
					run.span.row + 1 < runs->count ?
						run.span.end :
						-1);
		}
	}
}
