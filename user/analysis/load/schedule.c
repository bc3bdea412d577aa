// SPDX-License-Identifier: GPL-2.0-only
/*
 * The runs of CPUs and the states of threads, by the same rules as Perfetto's, except
 * that none reaches across a gap in the data.
 */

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

static inline bool may_be_hidden(const struct loader *l, int64_t since,
				 int64_t time)
{
	return G_UNLIKELY(time > l->first_gap ||
			  since < l->model->coverage.start);
}

static inline void settle(struct loader *l, struct thread *thread, int64_t time)
{
	if (thread->states && may_be_hidden(l, thread->states->last, time))
		unknown_settle(l, thread, time);
}

/* The first gap since the CPU's last switch, after which another task may have it. */
static inline const struct period *
gap_since_switch(const struct loader *l, unsigned int cpu, int64_t time)
{
	const struct strip *runs = l->model->runs[cpu];

	return runs && may_be_hidden(l, runs->last, time) ?
		       periods_find(l->model->coverage.cpus[cpu].gaps,
				    runs->last, time) :
		       NULL;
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

	settle(l, thread, event->time);
	/* It got onto the CPU unseen, so its last state has no known end. */
	if (thread->state != STATE_RUNNING && thread_is_known(thread))
		unknown_from(thread, 0);

	strip_add(states, event->time, state_data(state, detail));
	thread->blocked_row = states->count;
	thread->state = state;

	/* It runs on after the event of its exit, and some traces have no such events. */
	if (state >= STATE_DEAD) {
		thread->end = event->time;
		if (thread == thread->process->leader &&
		    thread->process->end < 0)
			thread->process->end = event->time;
	}
	if (!thread->name)
		thread->name = event->sched.own_comm;
}

/*
 * It has not been woken since the last gap ended, and has not run. So it has wanted
 * a CPU ever since.
 */
static void recover_wait(struct loader *l, struct thread *thread, int64_t time)
{
	const GArray *gaps = l->model->coverage.gaps;
	const struct period *gap = periods_find(gaps, time - 1, TIME_MAX);

	if (!l->model->facts.resumes_in_step || !l->model->facts.has_wakings ||
	    !gap || gap->start < time || gap == (void *)gaps->data)
		return;
	if (gap[-1].end > thread->states->last)
		strip_add(thread->states, gap[-1].end,
			  state_data(STATE_RUNNABLE, 0));
}

static void cut_run(struct strip *runs, int64_t time)
{
	if (time > runs->last && strip_last_data(runs))
		strip_add(runs, time, 0);
	else
		runs->rows[runs->count - 1].data = 0;
}

/* It gets a CPU while it seems to have another, so that run has no known end. */
static void leave_unseen(struct loader *l, struct thread *thread)
{
	struct strip *runs =
		l->model->runs[state_detail(strip_last_data(thread->states))];

	if (strip_last_data(runs) == thread->id &&
	    runs->last == thread->states->last)
		cut_run(runs, 0);
	thread->process->lacks_switches = true;
	unknown_from(thread, 0);
}

static void enter(struct loader *l, const struct trace_event *event,
		  struct thread *thread)
{
	settle(l, thread, event->time);
	if (G_UNLIKELY(thread->state == STATE_RUNNING) &&
	    !l->model->facts.counts_losses)
		leave_unseen(l, thread);
	if (G_UNLIKELY(thread->state == STATE_UNKNOWN))
		recover_wait(l, thread, event->time);
	if (G_UNLIKELY(thread->early_wait))
		waits_end_early(l, thread);

	strip_add(states_of(l, thread), event->time,
		  state_data(STATE_RUNNING, event->cpu));
	thread->blocked_row = 0;
	thread->is_woken = false;
	thread->prio = (int16_t)event->sched.prio;
	thread->state = STATE_RUNNING;
}

/* The switch is from another task than the last was to, though no loss is marked. */
static void disown_run(struct loader *l, struct strip *runs)
{
	struct thread *thread = model_thread(l->model, strip_last_data(runs));

	if (thread->state == STATE_RUNNING &&
	    thread->states->last == runs->last)
		unknown_from(thread, 0);
	cut_run(runs, 0);
}

void schedule_switch(struct loader *l, const struct trace_event *event)
{
	struct thread *next = tracker_thread(l->tracker, event->sched.tid),
		      *previous;
	const struct period *gap;
	struct strip *runs;
	bool is_known;

	if (next->id && event->sched.comm)
		next->name = event->sched.comm;
	if (event->is_early)
		return;

	if (G_UNLIKELY(l->sleepers->len))
		waits_begin(l, event->time);

	previous = tracker_thread(l->tracker, event->tid);
	gap = gap_since_switch(l, event->cpu, event->time);
	runs = runs_of(l, event->cpu);
	/* A compact switch is taken to be from the task that the last was to. */
	is_known = !event->sched.is_implied ||
		   (!gap &&
		    (!runs->count || strip_last_data(runs) == previous->id));
	if (gap)
		cut_run(runs, gap->start);
	else if (!event->sched.is_implied && runs->count &&
		 strip_last_data(runs) != previous->id)
		disown_run(l, runs);
	strip_add(runs, event->time, next->id);

	if (previous->id && is_known)
		leave(l, event, previous);
	if (next->id)
		enter(l, event, next);
}

/* A waking by the idle task can only have come from an interrupt. */
static uint32_t waker_of(struct loader *l, const struct trace_event *event)
{
	if (event->sched.in_irq &&
	    !(event->wait && event->wait->ending == ENDING_SENDER))
		return WOKEN_BY_IRQ;
	if (event->sched.is_implied &&
	    gap_since_switch(l, event->cpu, event->time))
		return 0;
	return tracker_thread(l->tracker, event->tid)->id ?: WOKEN_BY_IRQ;
}

/* A thread that waits for a CPU cannot be woken twice without running. */
static void check_waking(struct thread *thread)
{
	if (!state_wants_cpu(thread->state)) {
		thread->is_woken = thread->state != STATE_RUNNING;
		return;
	}
	thread->process->lacks_switches |= thread->is_woken;
	thread->is_woken = true;
}

void schedule_wake(struct loader *l, const struct trace_event *event,
		   uint32_t tid)
{
	struct thread *thread = tracker_thread(l->tracker, tid);
	uint32_t waker;

	if (!thread->name)
		thread->name = event->sched.comm;
	if (event->is_early || !thread->id)
		return;
	settle(l, thread, event->time);
	if (G_UNLIKELY(!l->model->facts.counts_losses) &&
	    event->type == EVENT_WAKING)
		check_waking(thread);
	if (thread->state == STATE_RUNNABLE)
		return;

	waker = waker_of(l, event);
	if (thread->state == STATE_RUNNING) {
		thread->early_waker = waker;
		thread->early_wait = event->wait;
		return;
	}

	if (event->wait)
		waits_end(l, thread, event->wait, event->time);
	else if (event->sched.in_softirq && thread->state == STATE_SLEEPING)
		waits_end_in_softirq(l, thread,
				     tracker_thread(l->tracker, event->tid));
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

	settle(l, thread, event->time);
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

/*
 * A recorder that does not count its losses may also leave events out. Then a wait
 * that is never seen to end more likely ended unseen, unless it is a plain sleep or
 * the trace describes it.
 */
static bool may_never_end(const struct trace_facts *facts, uint32_t data)
{
	enum thread_state state = state_in(data);

	if (!facts->has_switches)
		return state_is_waiting(state);
	return facts->counts_losses ||
	       !(state_wants_cpu(state) ||
		 (state_is_blocked(state) && !state_detail(data)));
}

/* A recorder leaves out whole processes, so any of its threads may have run unseen. */
static void doubt_waits(struct loader *l, struct thread *thread)
{
	struct strip *states = thread->states;

	l->threads_in_doubt++;
	for (uint32_t row = 0; row < states->count; row++)
		if (state_wants_cpu(state_in(states->rows[row].data)))
			states->rows[row].data = STATE_UNKNOWN;
	thread->state = state_in(strip_last_data(states));
}

static void end_thread(struct loader *l, struct thread *thread)
{
	const struct trace_facts *facts = &l->model->facts;
	struct process *process = thread->process;
	struct strip *states = thread->states;

	if (thread->process->lacks_switches && facts->has_switches)
		doubt_waits(l, thread);
	if (thread_is_known(thread) &&
	    !may_never_end(facts, strip_last_data(states)))
		unknown_from(thread, 0);
	unknown_settle(l, thread, facts->end);
	/* It must have run to exit. */
	if (thread_is_known(thread) && thread->state != STATE_RUNNING &&
	    thread->end > states->last)
		unknown_from(thread, 0);

	if (thread->end && thread->state == STATE_UNKNOWN)
		strip_add(states, MAX(thread->end, states->last), 0);
	else if (thread->end && thread_is_known(thread))
		thread->end = MAX(thread->end, facts->end);

	/* A process lasts as long as any of its threads. */
	if (thread_is_known(thread) && !thread->end)
		process->end = -1;
	else if (process->end >= 0)
		process->end =
			MAX(process->end, MAX(states->last, thread->end));
}

static void end_cpu(struct loader *l, unsigned int cpu)
{
	int64_t tid = reader_running(l->tracker->reader, cpu),
		end = l->model->facts.end;
	const struct period *gap = gap_since_switch(l, cpu, end);
	struct strip *runs = l->model->runs[cpu];
	struct thread *thread;

	if (gap && gap->start <= runs->last)
		cut_run(runs, 0);
	if (runs) {
		strip_close(runs, gap ? gap->start : end);
	} else if (tid > 0) {
		/* Its one compact switch was left out, as it is from no known task. */
		thread = tracker_thread(l->tracker, tid);
		if (thread_is_known(thread) && thread->state != STATE_RUNNING)
			unknown_from(thread, 0);
	}
}

void schedule_end(struct loader *l)
{
	struct thread *thread;

	for (unsigned int cpu = 0; cpu < l->model->facts.cpus; cpu++)
		end_cpu(l, cpu);
	for_each_of(thread, l->model->threads, 1)
		if (thread->states)
			end_thread(l, thread);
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
			struct strip *own;

			if (!*track)
				*track = TRACK(
					l, process_data, "runs",
					.form = FORM_TIMED,
					.process = model_thread(model,
								run.span.data)
							   ->process);
			own = strip_of_process(*track, cpu);
			if (span_is_unfinished(runs, &run.span)) {
				strip_add_timed(own, run.span.start, -1);
				strip_close(own, run.span.end);
			} else {
				strip_add_timed(own, run.span.start,
						run.span.end);
			}
		}
	}
}
