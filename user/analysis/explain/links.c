// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/links.h"

/* Past this depth, a chain starts again from DEPTH_KEPT. Each link takes two steps. */
#define DEPTH_FOLDED 18
#define DEPTH_KEPT 8
/* A hand-over between threads is shown only if it took this part of the whole. */
#define HANDOVER_SHOWN 20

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
	/* An uninterruptible wait that a program ends is for some lock of the kernel's. */
	bool is_for_program = key.kind == WAIT_KERNEL && peer->thread &&
			      !peer->thread->process->is_kthread;

	/* These are one cause, whichever file, address or function each is about. */
	if (key.kind != WAIT_DISK && key.kind != WAIT_FUTEX && !is_for_program)
		key.name = example.name;
	if (!is_lock(key.kind) && key.kind != WAIT_DISK) {
		key.ending = key.kind < WAIT_STOPPED ? example.ending : 0;
		key.role = object_is_server(object) ? ROLE_SERVER : 0;
		key.is_writing = object && object->is_writing;
		key.is_connecting = object && object->is_connecting;
		key.is_inferred = peer->thread && peer->is_inferred;
	}

	/* A releaser that was itself queued for the lock adds nothing to the chain. */
	if ((is_lock(key.kind) || is_for_program) &&
	    context->key.kind == STEP_PEER && above->key.kind == key.kind &&
	    above->key.name == key.name)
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

static struct step *step_of_peer(struct walk *w, struct step *link,
				 const struct thread *thread, int64_t start)
{
	return step_show(
		STEP(w->tree, link, STEP_PEER, .actor = thread->process->name),
		&(struct example){ thread, .length = w->time - start });
}

struct step *link_across(struct walk *w, struct step *context,
			 const struct waiting *waiting,
			 const struct thread *thread, int64_t start)
{
	struct peer peer = { thread, .is_inferred = true };

	return step_of_peer(
		w, step_of_wait(w, fold(w, context), waiting, &peer, start),
		thread, start);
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
		frame.entry = path_top(w)->entry;
		frame.is_for_other = path_top(w)->is_for_other;
		frame.is_for_client = path_top(w)->is_for_client;
	}
	frame.context = step_of_peer(w, link, thread, start);
	path_push(w, frame);
}

/*
 * Waiting for a child, or passing work between threads, is how a program is built
 * and not why it was slow. The path goes on in the peer, with no link to show.
 */
static bool is_seamless(const struct walk *w, const struct waiting *waiting,
			const struct peer *peer, int64_t start)
{
	bool is_family = peer->thread->process == waiting->thread->process;

	if (peer->is_inferred || walk_is_choosing(w))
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
	struct frame frame = *path_top(w);

	/* Had a child been quicker at any time of its life, it would have ended sooner. */
	if (!peer->is_awaited)
		frame.from = start;
	frame.end = w->time;
	frame.thread = peer->thread;
	frame.owner = NULL;
	frame.resume = 0;
	path_push(w, frame);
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

	return f != path_top(w) && f->span.start < w->time &&
	       state_is_waiting(state_in(f->span.data));
}

void link_follow(struct walk *w, struct step *context,
		 const struct waiting *waiting, struct peer peer, int64_t start,
		 int64_t resume)
{
	const struct thread *thread = waiting->thread;

	if (peer.thread && walk_is_on_path(w, peer.thread)) {
		if (peer.thread == waiting->waker &&
		    path_return_to(w, peer.thread))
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
		path_charge(w, step_of_wait(w, context, waiting, &peer, start),
			    start);
		w->time = resume ?: w->time;
	} else if (is_seamless(w, waiting, &peer, start)) {
		follow_seamlessly(w, &peer, start);
	} else {
		follow_link(w, context, waiting, &peer, start, resume);
	}
}
