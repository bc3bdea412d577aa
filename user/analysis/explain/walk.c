// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/cpu.h"
#include "analysis/explain/loops.h"
#include "analysis/explain/peers.h"
#include "wire/vocabulary.h"

/* A trace of this many states is followed in full, however its threads wait. */
#define CREDIT_MIN 1000000
/* Past this depth, a chain starts again from DEPTH_KEPT. Each link takes two steps. */
#define DEPTH_FOLDED 18
#define DEPTH_KEPT 8
/* A hand-over between threads is shown only if it took this part of the whole. */
#define HANDOVER_SHOWN 20

void walk_init(struct walk *w, const struct habits *habits)
{
	const struct model *model = habits->model;

	*w = (struct walk){
		.model = model,
		.habits = habits,
		.frames = g_array_new(FALSE, FALSE, sizeof(struct frame)),
		.depths = g_new0(unsigned int, model->threads->len),
		.visits = g_new0(unsigned int, model->processes->len),
		.credit = CREDIT_MIN,
		.reserve = CREDIT_MIN + (int64_t)model->facts.events / 4,
	};
}

void walk_clear(struct walk *w)
{
	g_array_unref(w->frames);
	g_free(w->depths);
	g_free(w->visits);
}

static struct frame *top_frame(const struct walk *w)
{
	return &g_array_index(w->frames, struct frame, w->frames->len - 1);
}

/* This moves the other frames in memory. */
static void push(struct walk *w, struct frame frame)
{
	frame.span = (struct span){ .row = NO_ROW };
	frame.shadowed = w->depths[frame.thread->id];
	g_array_append_val(w->frames, frame);
	w->depths[frame.thread->id] = w->frames->len;
	w->visits[frame.thread->process->id]++;
}

static void pop(struct walk *w)
{
	const struct frame *f = top_frame(w);

	w->depths[f->thread->id] = f->shadowed;
	w->visits[f->thread->process->id]--;
	w->time = f->resume ?: w->time;
	g_array_set_size(w->frames, w->frames->len - 1);
}

static void charge(struct walk *w, struct step *step, int64_t start)
{
	tree_charge(w->tree, step, start, w->time, w->time - start);
	w->time = start;
}

static void charge_unknown(struct walk *w, int64_t start)
{
	if (w->scope == WALK_ALL || w->frames->len > 1) {
		charge(w, STEP(w->tree, top_frame(w)->context, STEP_UNKNOWN),
		       start);
	} else {
		w->unknown = MIN(w->unknown + w->time - start, TIME_MAX);
		w->time = start;
	}
}

/*
 * The path has come back to a thread that is on it, as from a child to the fork.
 * If that one was not running, they wait for each other and it leads nowhere.
 */
static bool return_to(struct walk *w, const struct thread *thread)
{
	unsigned int depth = w->depths[thread->id];

	if (!thread->states || depth == w->frames->len ||
	    state_in(strip_at(thread->states, w->time - 1).data) !=
		    STATE_RUNNING)
		return false;
	while (w->frames->len > depth)
		pop(w);
	return true;
}

/* Gives what is left of the top frame to @thread. */
static bool hand_over(struct walk *w, const struct thread *thread)
{
	struct frame frame = *top_frame(w);
	int64_t time = w->time;

	if (walk_is_on_path(w, thread))
		return return_to(w, thread);

	pop(w);
	w->time = time;
	frame.thread = thread;
	frame.owner = NULL;
	push(w, frame);
	return true;
}

/* A thread's first state has whoever made it, or else whoever first woke it. */
static void walk_before_start(struct walk *w, const struct frame *f)
{
	const struct strip *states = f->thread->states;
	struct span first = states ? strip_span(states, 0) : (struct span){};
	uint32_t maker = state_in(first.data) == STATE_RUNNABLE ?
				 state_detail(first.data) :
				 0;

	if (w->scope != WALK_ALL && w->frames->len == 1) {
		w->time = f->from;
		return;
	}

	/* Two first states at one time could hand over to each other for ever. */
	if (maker && maker != WOKEN_BY_IRQ && first.start == w->time) {
		const struct thread *thread = model_thread(w->model, maker);

		if (thread->states &&
		    strip_at(thread->states, w->time - 1).row != NO_ROW &&
		    hand_over(w, thread))
			return;
	}
	charge_unknown(w, f->from);
}

static bool is_lock(enum step_kind kind)
{
	return kind == WAIT_LOCK || kind == WAIT_FILE_LOCK ||
	       kind == WAIT_KERNEL_LOCK;
}

/* What tells two waits of one kind apart. */
static uint32_t name_of(const struct waiting *waiting)
{
	const struct wait_object *object = waiting->class.object;
	enum step_kind kind = waiting->class.kind;

	if (kind == WAIT_KERNEL || kind == WAIT_KERNEL_LOCK ||
	    kind == WAIT_MEMORY)
		return waiting->wait->function;
	if (kind == WAIT_DISK || kind == WAIT_TIMER || kind == WAIT_CHILD)
		return object ? object->name : 0;
	return object && kind != WAIT_CALL ? object->name : waiting->wait->call;
}

static struct step *step_of_wait(struct walk *w, struct step *context,
				 const struct waiting *waiting,
				 const struct peer *peer, int64_t start)
{
	const struct wait_object *object = waiting->class.object;
	struct example example = {
		waiting->thread,
		waiting->wait,
		object,
		name_of(waiting),
		peer->thread && peer->thread == waiting->waker ?
			ENDING_THREAD :
			waiting->ending,
		waiting->use && waiting->use->has_turns,
		state_in(waiting->span.data) == STATE_TRACED ||
			state_in(waiting->span.data) == STATE_TRACED_KILLABLE,
		.start = start,
		.length = w->time - start,
		.circle = peer->circle,
	};
	struct step_key key = { .parent = context,
				.actor = actor_in(context, waiting->thread),
				.kind = waiting->class.kind };
	struct step *above = context->key.parent;

	/* These are one cause, whichever file or address each is about. */
	if (key.kind != WAIT_DISK && key.kind != WAIT_FUTEX)
		key.name = example.name;
	if (!is_lock(key.kind) && key.kind != WAIT_DISK) {
		key.ending = key.kind < WAIT_STOPPED ? example.ending : 0;
		key.role = object_is_server(object) ? ROLE_SERVER : 0;
		key.is_writing = object && object->is_writing;
		key.is_inferred = peer->thread && peer->is_inferred;
	}

	/* A releaser that was itself queued for the lock adds nothing to the chain. */
	if (is_lock(key.kind) && context->key.kind == STEP_PEER &&
	    above->key.kind == key.kind && above->key.name == key.name)
		return above;
	return step_show(tree_step(w->tree, &key), &example);
}

/* Makes room for another link. */
static struct step *fold(struct walk *w, struct step *context)
{
	if (context->depth < DEPTH_FOLDED)
		return context;
	while (context->depth > DEPTH_KEPT || context->key.kind != STEP_PEER)
		context = context->key.parent;
	return STEP(w->tree, context, STEP_MORE, .actor = context->key.actor);
}

/* Adds the link of a wait, and goes on in its peer. */
static void follow_link(struct walk *w, struct step *context,
			const struct waiting *waiting, const struct peer *peer,
			int64_t start, int64_t resume)
{
	const struct thread *thread = peer->thread;
	const struct wait_object *object = waiting->class.object;
	struct step *link =
		step_of_wait(w, fold(w, context), waiting, peer, start);
	struct frame frame = {
		thread,
		start,
		w->time,
		.entry = object,
		.owner = waiting->wait->owner,
		.is_for_other = thread->process != waiting->thread->process,
		.is_for_client = object ? object_is_client(object) :
					  habits_of(w->habits, thread)->serves,
		.resume = resume,
	};

	if (!walk_can_follow(w, link, w->time - start)) {
		walk_leave(w, link, start);
		w->time = resume ?: start;
		return;
	}

	/* Within a server, the path is still on behalf of the same client. */
	if (!frame.is_for_other && waiting->class.kind == WAIT_FUTEX) {
		frame.entry = top_frame(w)->entry;
		frame.is_for_other = top_frame(w)->is_for_other;
		frame.is_for_client = top_frame(w)->is_for_client;
	}
	frame.context = step_show(
		STEP(w->tree, link, STEP_PEER, .actor = thread->process->name),
		&(struct example){ thread, .length = w->time - start });
	push(w, frame);
}

/*
 * Waiting for a child, or passing work between threads, is how a program is built
 * and not why it was slow. The path goes on in the peer, with no link to show.
 */
static bool is_seamless(const struct walk *w, const struct waiting *waiting,
			const struct peer *peer, int64_t start)
{
	bool is_family = peer->thread->process == waiting->thread->process;

	if (peer->is_inferred || (w->scope != WALK_ALL && w->frames->len == 1))
		return false;
	if (peer->is_awaited)
		return true;
	if (waiting->class.kind == WAIT_FUTEX)
		return is_family &&
		       w->time - start < w->length / HANDOVER_SHOWN;
	return !waiting->wait->call && waiting->class.kind == WAIT_CALL &&
	       (is_family ||
		peer->thread->process->parent == waiting->thread->process);
}

static void follow_seamlessly(struct walk *w, const struct peer *peer,
			      int64_t start)
{
	struct frame frame = *top_frame(w);

	/* Had a child been quicker at any time of its life, it would have ended sooner. */
	if (!peer->is_awaited)
		frame.from = start;
	frame.end = w->time;
	frame.thread = peer->thread;
	frame.owner = NULL;
	frame.resume = 0;
	push(w, frame);
}

static bool is_for_memory(const struct walk *w, const struct waiting *waiting)
{
	return waiting->class.kind == WAIT_MEMORY ||
	       (waiting->class.kind == WAIT_DISK &&
		waiting->wait->place == PLACE_FAULT &&
		habits_of(w->habits, waiting->thread)->reclaims);
}

/* Whether a thread on the path is still in the wait that led away from it. */
static bool is_waiting_now(const struct walk *w, const struct thread *thread)
{
	const struct frame *f = &g_array_index(w->frames, struct frame,
					       w->depths[thread->id] - 1);

	return f != top_frame(w) && f->span.start < w->time &&
	       state_is_waiting(state_in(f->span.data));
}

static void follow(struct walk *w, struct step *context,
		   const struct waiting *waiting, struct peer peer,
		   int64_t start, int64_t resume)
{
	const struct thread *thread = waiting->thread;

	if (peer.thread && walk_is_on_path(w, peer.thread)) {
		if (peer.thread == waiting->waker && return_to(w, peer.thread))
			return;
		if (is_waiting_now(w, peer.thread) && !peer.is_inferred)
			peer.circle = peer.thread;
		peer.thread = NULL;
	}

	if (is_for_memory(w, waiting)) {
		context = step_show(
			STEP(w->tree, context, STEP_MEMORY,
			     .actor = actor_in(context, thread)),
			&(struct example){ thread, .length = w->time - start });
		peer.thread = NULL;
	}

	if (!peer.thread) {
		charge(w, step_of_wait(w, context, waiting, &peer, start),
		       start);
		w->time = resume ?: w->time;
	} else if (is_seamless(w, waiting, &peer, start)) {
		follow_seamlessly(w, &peer, start);
	} else {
		follow_link(w, context, waiting, &peer, start, resume);
	}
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

	charge(w,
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
 * Daemons keep connections open for years, so a wait on one counts only with some
 * sign that an answer was due.
 */
static bool awaits_answer(const struct walk *w, const struct waiting *waiting)
{
	const struct span *span = &waiting->span;
	const struct thread *server =
		waiting->waker ?: habits_other_end(w->habits, waiting);
	bool is_answered = waiting->ending == ENDING_THREAD ||
			   waiting->ending == ENDING_SENDER ||
			   waiting->ending == ENDING_PACKET;

	if (habits_of(w->habits, waiting->thread)->serves)
		return is_answered || !waiting->class.is_epoll;
	if (!waiting->class.is_poll || waiting->thread->process->start >= 0)
		return true;
	if (w->scope == WALK_WORK &&
	    (is_answered || waiting->wait->nr_objects == 1))
		return true;
	return server && habits_is_busy(w->habits, server, span);
}

static bool is_held_up(const struct walk *w, const struct waiting *waiting)
{
	const struct span *span = &waiting->span;

	if (habits_is_idle(w->habits, waiting))
		return false;
	/* Any machine has a stopped job, or a pager's pipe, that nobody is waiting for. */
	if (w->scope == WALK_HOLDUPS && waiting->ending == STILL_WAITING &&
	    !span->row && !state_is_blocked(state_in(span->data)) &&
	    !waiting->wait->owner)
		return false;
	if (w->scope == WALK_HOLDUPS && waiting->class.kind == WAIT_TIMER &&
	    !habits_of(w->habits, waiting->thread)->serves &&
	    !waiting->thread->markers)
		return false;
	return !object_is_client(waiting->class.object) ||
	       awaits_answer(w, waiting);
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
	bool is_own = w->scope != WALK_ALL && w->frames->len == 1;
	struct waiting waiting;
	int64_t asked = start;
	struct peer peer;

	habits_read(w->habits, f->thread, &f->span, &waiting);
	if (is_own && !is_held_up(w, &waiting)) {
		w->idle = MIN(w->idle + w->time - start, TIME_MAX);
		w->burst.amount = 0;
		w->time = start;
		return;
	}

	/* The releaser had no work yet, so the lock was still its earlier owner's. */
	if (f->owner && f->owner != f->thread &&
	    !walk_is_on_path(w, f->owner) &&
	    habits_is_idle(w->habits, &waiting) && hand_over(w, f->owner))
		return;
	if (loop_may_be_shared(w, f, &waiting) &&
	    !(waiting.waker && walk_is_on_path(w, waiting.waker)) &&
	    walk_loop(w, f, &waiting, start))
		return;

	peer = peer_find(w, &waiting);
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
	bool is_own = w->scope != WALK_ALL && w->frames->len == 1;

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
	push(w, frame);
	return true;
}

/* Moves the frame to its thread's state just before the walk's time. */
static void seek(struct walk *w, struct frame *f)
{
	const struct strip *states = f->thread->states;

	if (f->span.row && f->span.row != NO_ROW && f->span.start == w->time)
		f->span = strip_span(states, f->span.row - 1);
	if (states && (f->span.start >= w->time || f->span.end < w->time))
		f->span = strip_at(states, w->time - 1);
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

	seek(w, f);
	if (f->span.row == NO_ROW) {
		walk_before_start(w, f);
		return;
	}

	/* The subject's own states earn the credit that following its waits spends. */
	w->credit += w->frames->len > 1 ? -1 : f->span.row % 4 == 0;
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
	} else if (w->scope != WALK_ALL && w->frames->len == 1 &&
		   state != STATE_UNKNOWN) {
		w->time = start;
	} else {
		charge_unknown(w, start);
	}
}

void walk_thread(struct walk *w, const struct thread *thread, int64_t from,
		 int64_t to)
{
	w->time = to;
	w->length = to - from;
	w->burst.amount = 0;
	w->is_in_cpu_wait = false;
	tree_begin(w->tree, thread);
	push(w, (struct frame){ thread, from, to, .context = w->tree->root,
				.is_for_other = w->is_async,
				.is_for_client = w->is_async });

	while (w->frames->len) {
		if (w->time <= top_frame(w)->from)
			pop(w);
		else
			step_back(w, top_frame(w));
	}
}
