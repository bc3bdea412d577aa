// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/cpu.h"
#include "analysis/explain/crossing.h"
#include "analysis/explain/holdups.h"
#include "analysis/explain/links.h"
#include "analysis/explain/loops.h"
#include "analysis/explain/walk.h"
#include "analysis/read/hash.h"
#include "wire/vocabulary.h"

#define ROWS_PER_CREDIT 4

static void charge_unknown(struct walk *w, int64_t start)
{
	if (!walk_is_choosing(w)) {
		path_charge(w,
			    STEP(w->tree, path_top(w)->context, STEP_UNKNOWN),
			    start);
	} else {
		w->unknown =
			MIN(w->unknown + tree_scaled(w->tree, w->time - start),
			    TIME_MAX);
		w->time = start;
	}
}

/* A thread's first state has whoever made it, or else whoever first woke it. */
static void walk_before_start(struct walk *w, const struct frame *f)
{
	const struct strip *states = f->thread->states;
	struct span first = states ? strip_span(states, 0) : (struct span){};
	uint32_t maker = state_in(first.data) == STATE_RUNNABLE ?
				 state_detail(first.data) :
				 0;

	if (walk_is_choosing(w)) {
		w->time = f->from;
		return;
	}

	/* Two first states at one time could hand over to each other for ever. */
	if (maker && maker != WOKEN_BY_IRQ && first.start == w->time) {
		const struct thread *thread = model_thread(w->model, maker);

		if (thread->states &&
		    strip_at(thread->states, w->time - 1).row != NO_ROW &&
		    path_hand_over(w, thread))
			return;
	}
	charge_unknown(w, f->from);
}

static void walk_frames(struct walk *w);

/* The other machine's walk charges our tree, and spends our credit. */
static void walk_away(struct walk *w, struct step *context,
		      const struct waiting *waiting, const struct crossing *c)
{
	struct walk *away = c->walk;

	away->tree = w->tree;
	away->time = c->to;
	away->length = w->length;
	away->credit = w->credit;
	path_push(away,
		  (struct frame){
			  c->thread, c->from, c->to,
			  link_across(w, context, waiting, c->thread, c->from),
			  .entry = c->object, .is_for_other = true,
			  .is_for_client =
				  object_is_client(waiting->class.object) });
	walk_frames(away);
	w->credit = away->credit;
	w->time = c->from;
	w->tree->thread = waiting->thread;
}

/* As link_follow(), but a wait with no peer here may have one on another machine. */
static void follow(struct walk *w, struct step *context,
		   const struct waiting *waiting, struct peer peer,
		   int64_t start, int64_t resume)
{
	struct crossing crossing;

	if (w->crossings && !peer.thread &&
	    (w->credit > 0 || !walk_is_at_subject(w)) &&
	    crossing_find(w, waiting, start, &crossing)) {
		if (crossing.to < w->time)
			link_follow(w, context, waiting, peer, crossing.to, 0);
		walk_away(w, context, waiting, &crossing);
		if (start == w->time) {
			w->time = resume ?: start;
			return;
		}
	}
	link_follow(w, context, waiting, peer, start, resume);
}

static void charge_shared(struct walk *w, const struct frame *f,
			  const struct waiting *waiting, int64_t start)
{
	struct example example = { f->thread,
				   .ending = waiting->ending,
				   .start = start,
				   .length = w->time - start,
				   .connections = f->loop.connections,
				   .idle_percent = f->loop.idle_percent };

	path_charge(w,
		    step_show(STEP(w->tree, f->context, STEP_SHARED,
				   .actor = f->thread->process->name),
			      &example),
		    start);
}

/*
 * Returns false if the loop served nobody else, so that its waker can be followed.
 * One that was mostly idle did not hold up our request by what it ran for others.
 */
static bool walk_loop(struct walk *w, struct frame *f,
		      const struct waiting *waiting, int64_t start)
{
	struct exchange exchange;

	if (!f->loop.is_surveyed && loop_survey(w, f, waiting, &exchange) &&
	    exchange.asked < w->time) {
		const struct waiting *answer = &exchange.answer;
		struct peer peer = { answer->waker, .is_inferred = true };

		if (answer->span.end < w->time)
			charge_shared(w, f, waiting, answer->span.end);
		if (peer.thread && walk_is_on_path(w, peer.thread))
			peer.thread = NULL;
		follow(w, f->context, answer, peer, exchange.asked, 0);
		return true;
	}

	if (f->loop.is_shared)
		charge_shared(w, f, waiting,
			      f->loop.idle_percent >= 50 ?
				      CLAMP(f->loop.first_idle, f->from,
					    start) :
				      start);
	return f->loop.is_shared;
}

/*
 * A server's loop does not sleep through its own request to an upstream, but that
 * request's client waits for all of it. Returns when it began, or @start.
 */
static int64_t exchange_start(struct walk *w, const struct frame *f,
			      const struct waiting *waiting, int64_t start)
{
	int64_t asked;

	if (!waiting->class.is_epoll ||
	    !object_is_client(waiting->class.object) || w->credit <= 0 ||
	    !habits_of(w->habits, f->thread)->serves)
		return start;
	asked = loop_asked(w, waiting, f->from);
	return asked >= 0 ? MIN(asked, start) : start;
}

static void walk_wait(struct walk *w, struct frame *f, struct step *context,
		      int64_t start)
{
	bool is_own = walk_is_choosing(w);
	struct waiting waiting;
	int64_t asked = start;
	struct peer peer;

	habits_read(w->habits, f->thread, &f->span, &waiting);
	if (is_own && !is_held_up(w, &waiting)) {
		w->idle = MIN(w->idle + tree_scaled(w->tree, w->time - start),
			      TIME_MAX);
		w->burst.amount = 0;
		w->time = start;
		return;
	}

	/* The releaser had no work yet, so the lock was still its earlier owner's. */
	if (f->owner && f->owner != f->thread &&
	    !walk_is_on_path(w, f->owner) &&
	    habits_is_idle(w->habits, &waiting) && path_hand_over(w, f->owner))
		return;
	if (loop_may_be_shared(w, f, &waiting) &&
	    !(waiting.waker && walk_is_on_path(w, waiting.waker)) &&
	    walk_loop(w, f, &waiting, start))
		return;

	peer = peer_find(w, &waiting);
	/* A sample stands for its own state alone. */
	if (is_own && w->tree->scale != 1) {
		follow(w, context, &waiting, peer, start, 0);
		return;
	}
	if (start == f->span.start &&
	    (peer.thread || waiting.ending == ENDING_PACKET))
		asked = start =
			MAX(peer_first_try(w, &waiting, f->from), f->from);
	if (is_own)
		asked = exchange_start(w, f, &waiting, start);
	follow(w, context, &waiting, peer, asked, asked < start ? start : 0);
}

static void note_burst(struct walk *w, const struct thread *thread,
		       int64_t start)
{
	if (!w->burst.amount)
		w->burst = (struct instance){ thread, .end = w->time };
	w->burst.start = start;
	w->burst.amount += w->time - start;
	if (w->burst.amount > w->longest_burst.amount)
		w->longest_burst = w->burst;
}

static void walk_run(struct walk *w, const struct frame *f,
		     struct step *context, int64_t start)
{
	bool is_own = walk_is_choosing(w);

	if (!is_own || w->scope == WALK_WORK)
		cpu_charge_run(w, f, context, start);
	else if (f->thread->detours)
		cpu_charge_thefts(w, f, context, start);
	if (is_own && habits_of(w->habits, f->thread)->serves)
		note_burst(w, f->thread, start);
	w->time = start;
}

/*
 * All that a thread does in an fsync goes below one step. Returns true if that has
 * begun. If not, it keeps *@start from reaching back into an earlier fsync.
 */
static bool enter_fsync(struct walk *w, const struct frame *f,
			struct step *context, int64_t *start)
{
	struct span span = strip_at(f->thread->fsyncs, w->time - 1);
	struct example example = { .thread = f->thread };
	struct frame frame = *f;

	if (!span.data) {
		*start = span.row == NO_ROW ? *start : MAX(*start, span.start);
		return false;
	}

	frame.from = example.start = MAX(span.start, f->from);
	example.length = w->time - frame.from;
	example.name = names_find(w->model->names,
				  slice_text(w->model,
					     model_slice(w->model, span.data),
					     ARG_PATH));
	frame.context = step_show(STEP(w->tree, context, STEP_FSYNC,
				       .actor = actor_in(context, f->thread)),
				  &example);
	frame.is_in_fsync = true;
	frame.resume = 0;
	frame.owner = NULL;
	path_push(w, frame);
	return true;
}

/* Moves the frame to its thread's state just before the walk's time. */
static void seek(struct walk *w, struct frame *f)
{
	const struct strip *states = f->thread->states;

	/* Within an epoch, the row before is found with no search. */
	if (f->span.start == w->time && f->span.row != NO_ROW &&
	    f->span.row > f->epoch_first) {
		const struct strip_row *row = &states->rows[f->span.row - 1];

		f->span = (struct span){ w->time - (row[1].time - row->time),
					 w->time, row->data, f->span.row - 1 };
	}
	if (states && (f->span.start >= w->time || f->span.end < w->time)) {
		f->span = strip_at(states, w->time - 1);
		if (f->span.row != NO_ROW)
			f->epoch_first = strip_walk_from(states, f->span.row)
						 .epoch->first;
	}
}

/*
 * Passes over short states until one is due. That stands for all of the interval,
 * so each kind of wait gets its share in the long run. An fsync is never skipped.
 */
static void skip_to_sample(struct walk *w, struct frame *f)
{
	int64_t floor = f->from;

	if (f->thread->fsyncs) {
		struct span fsync = strip_at(f->thread->fsyncs, w->time - 1);

		floor = fsync.data ? w->time : MAX(floor, fsync.start);
	}

	w->tree->scale = 1;
	while (state_in(f->span.data) > STATE_UNKNOWN &&
	       f->span.start > floor && w->time - f->span.start < w->interval) {
		int64_t length = w->time - f->span.start;

		w->tree->is_estimate = true;
		w->is_in_cpu_wait = false;
		w->due -= length;
		if (w->due < 0) {
			/* Uneven steps do not fall in with a workload's own rhythm. */
			w->due += w->interval / 2 +
				  hash_uint64(&w->time) *
					  (__int128)w->interval / UINT32_MAX;
			w->tree->scale = (double)w->interval / (double)length;
			return;
		}
		if (state_in(f->span.data) == STATE_SLEEPING)
			w->burst.amount = 0;
		w->time = f->span.start;
		seek(w, f);
	}
}

static struct step *context_of(struct walk *w, const struct frame *f)
{
	const struct process *process = f->thread->process;
	bool is_cpu_wait = state_wants_cpu(state_in(f->span.data));

	if (f->context != w->tree->root)
		return f->context;

	/* Waking a preempted thread gives it a new state, but it is the same wait. */
	if (!is_cpu_wait || !w->is_in_cpu_wait)
		tree_begin(w->tree, f->thread);
	w->is_in_cpu_wait = is_cpu_wait;
	if (process != w->serial)
		return f->context;
	return step_show(STEP(w->tree, f->context, STEP_SERIAL,
			      .actor = process->name),
			 &(struct example){ .thread = f->thread });
}

static void step_back(struct walk *w, struct frame *f)
{
	enum thread_state state;
	struct step *context;
	int64_t start;

	w->tree->thread = f->thread;
	seek(w, f);
	if (w->interval && w->frames->len == 1)
		skip_to_sample(w, f);
	if (f->span.row == NO_ROW) {
		walk_before_start(w, f);
		return;
	}

	/* The subject's own states earn the credit that following its waits spends. */
	w->credit +=
		walk_is_at_subject(w) ? f->span.row % ROWS_PER_CREDIT == 0 : -1;
	state = state_in(f->span.data);
	start = MAX(f->span.start, f->from);
	context = context_of(w, f);
	if (f->thread->fsyncs && !f->is_in_fsync &&
	    enter_fsync(w, f, context, &start))
		return;

	if (state == STATE_RUNNING) {
		walk_run(w, f, context, start);
	} else if (state_wants_cpu(state)) {
		cpu_charge_wait(w, f, context, start);
		w->time = start;
	} else if (state_is_waiting(state)) {
		walk_wait(w, f, context, start);
	} else if (walk_is_choosing(w) && state != STATE_UNKNOWN) {
		w->time = start;
	} else {
		charge_unknown(w, start);
	}
}

static void walk_frames(struct walk *w)
{
	while (w->frames->len) {
		if (w->time <= path_top(w)->from)
			path_pop(w);
		else
			step_back(w, path_top(w));
	}
}

void walk_thread(struct walk *w, const struct thread *thread, int64_t from,
		 int64_t to)
{
	w->time = to;
	w->length = to - from;
	w->burst.amount = 0;
	w->is_in_cpu_wait = false;
	w->tree->scale = 1;
	tree_begin(w->tree, thread);
	path_push(w, (struct frame){ thread, from, to, .context = w->tree->root,
				     .is_for_other = w->is_async,
				     .is_for_client = w->is_async });
	walk_frames(w);
}
