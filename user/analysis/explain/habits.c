// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/habits.h"
#include "analysis/model/detours.h"
#include "analysis/read/hash.h"

/* A pool's worker that sleeps for less is taken to be polling for work. */
#define NAP_NS 20000000
#define GIL_TURN_NS 5000000
/* How long ksoftirqd may have to wait before it delivers a packet. */
#define DELIVERY_NS 10000000
#define DELIVERY_ROWS_MAX 16

/* Classifying takes string matches, so it is done once for each description. */
struct known_wait {
	struct wait_class class;
	struct object_use *use;
	uint32_t data;	 /* the state that this is for, or 0 */
	uint32_t waiter; /* the id of the last thread that was noted in it */
};

/* A thread that slept on a futex. */
struct waiter {
	const struct object_use *use;
	const struct thread *thread;
};

DEFINE_KEY(waiter, sizeof(struct waiter))

static guint hash_object(const void *key)
{
	return hash_uint64(&((const struct wait_object *)key)->identity);
}

static gboolean same_object(const void *a, const void *b)
{
	return objects_are_one(a, b);
}

static struct object_use *use_of(const struct habits *habits,
				 const struct wait_object *object)
{
	struct object_use *use = g_hash_table_lookup(habits->uses, object);

	if (!use) {
		use = g_new0(struct object_use, 1);
		use->object = object;
		g_hash_table_insert(habits->uses, (void *)object, use);
	}
	if (object_is_socket(object) && object->role == ROLE_LISTENER)
		g_hash_table_insert(habits->listeners,
				    GUINT_TO_POINTER(object->name), use);
	return use;
}

/* Only a description that says nothing is shared by several states. */
static struct known_wait *know(const struct habits *habits, uint32_t data)
{
	uint32_t id = state_detail(data);
	struct known_wait *known =
		&habits->known[id ? STATE_MASK + id : state_in(data)];

	if (G_UNLIKELY(known->data != data)) {
		known->data = data;
		known->class = wait_classify(habits->model->names,
					     state_in(data),
					     state_wait(habits->model, data));
		known->use = known->class.object ?
				     use_of(habits, known->class.object) :
				     NULL;
	}
	return known;
}

static void *pair_of(const struct process *woken, const struct process *running)
{
	return GSIZE_TO_POINTER((uint64_t)woken->id << 32 | running->id);
}

static void note_softirq(struct habits *habits, const struct waiting *waiting)
{
	const struct process *own = waiting->thread->process;
	const struct process *running = waiting->wait->interrupted->process;

	habits->processes[own->id].softirqs++;
	habits->processes[own->id].idle_softirqs += !running->id;
	g_hash_table_add(habits->pairs, pair_of(own, running));
}

/*
 * Older traces do not say who sent a packet. But loopback delivers it in a softirq
 * on top of its sender, so two that talk are each woken on top of the other. A
 * device's packets come at any time, and so also find the CPU idle.
 */
static void infer_sender(const struct habits *habits, struct waiting *waiting)
{
	const struct thread *running = waiting->wait->interrupted;
	const struct process *own = waiting->thread->process;
	const struct process_habits *its = &habits->processes[own->id];

	if (running->process->is_kthread ||
	    its->idle_softirqs > its->softirqs / 10 ||
	    !g_hash_table_contains(habits->pairs,
				   pair_of(running->process, own)))
		return;
	waiting->waker = running;
	waiting->ending = ENDING_SENDER;
	waiting->is_waker_inferred = true;
}

static bool is_second_end(const struct wait_object *object)
{
	return object_is_socket(object) ? object_is_client(object) :
					  object->is_writing;
}

static bool ran_between(const struct thread *thread, int64_t from, int64_t to)
{
	struct span span = strip_at(thread->states, to);

	for (int i = 0;
	     i < DELIVERY_ROWS_MAX && span.row != NO_ROW && span.end > from;
	     i++) {
		if (state_in(span.data) == STATE_RUNNING)
			return true;
		span = strip_span(thread->states, span.row - 1);
	}
	return false;
}

/*
 * A packet that ksoftirqd or another CPU delivers has no sender. If the connection's
 * other end is on this machine and has just run, that is who sent it.
 */
static void pair_ends(const struct habits *habits, struct waiting *waiting)
{
	const struct wait_object *object = waiting->class.object;
	const struct span *span = &waiting->span;
	const struct thread *other = habits_other_end(habits, waiting);

	if (object->type == OBJECT_TCP && object->role == ROLE_SERVER)
		other = waiting->use->ends[1];
	if (!other || other == waiting->thread || !other->states ||
	    object->is_connecting ||
	    !ran_between(other, span->end - DELIVERY_NS, span->end))
		return;
	waiting->waker = other;
	waiting->ending = ENDING_SENDER;
	waiting->is_waker_inferred = true;
}

/* The next state has the waker, or in a cut the sequel does. A trace without endings has nothing more. */
static void read_ending(const struct model *model, struct waiting *waiting)
{
	const struct strip *states = waiting->thread->states;
	uint32_t row = waiting->span.row + 1;
	uint32_t next = row < states->count ? states->rows[row].data : 0;
	uint32_t id = state_in(next) == STATE_RUNNABLE ? state_detail(next) : 0;
	bool is_last = state_in(next) <= STATE_UNKNOWN &&
		       row + 2 >= states->count &&
		       state_is_cut(states, &waiting->span);

	waiting->ending = waiting->wait->ending;
	waiting->waker = NULL;
	waiting->sequel = is_last && waiting->thread->sequel.woken_at ?
				  &waiting->thread->sequel :
				  NULL;
	if (waiting->sequel)
		id = waiting->sequel->waker;

	if (state_in(next) <= STATE_UNKNOWN && !waiting->sequel)
		waiting->ending = is_last ? STILL_WAITING : ENDING_UNKNOWN;
	else if (!waiting->ending && id)
		waiting->ending = id == WOKEN_BY_IRQ ? ENDING_INTERRUPT :
						       ENDING_THREAD;

	if (id && id != WOKEN_BY_IRQ && waiting->ending <= ENDING_SIGNAL)
		waiting->waker = model_thread(model, id);
}

void habits_read(const struct habits *habits, const struct thread *thread,
		 const struct span *span, struct waiting *waiting)
{
	const struct known_wait *known = know(habits, span->data);

	waiting->thread = thread;
	waiting->span = *span;
	waiting->wait = state_wait(habits->model, span->data);
	waiting->class = known->class;
	waiting->use = known->use;
	waiting->is_waker_inferred = false;
	read_ending(habits->model, waiting);
	if (G_UNLIKELY(waiting->wait->interrupted))
		infer_sender(habits, waiting);
	else if (waiting->ending == ENDING_PACKET && waiting->use &&
		 habits->is_complete)
		pair_ends(habits, waiting);

	if (waiting->class.kind == WAIT_FUTEX && known->use &&
	    known->use->is_lock) {
		waiting->class.kind = WAIT_LOCK;
		waiting->class.place = IDLE_NEVER;
	}
}

static void note_end(struct object_use *use, bool is_second,
		     const struct thread *thread)
{
	if (!thread)
		return;
	if (!is_second && use->ends[0] && use->ends[0] != thread)
		use->is_crowded = true;
	use->ends[is_second] = thread;
}

/* Keeps an even sample of the wakers, however many there are. */
static void note_release(struct object_use *use, const struct waiting *waiting)
{
	uint32_t slot = use->wakings++;

	if (slot >= WAKERS_SAMPLED)
		slot = hash_pointer(GUINT_TO_POINTER(slot)) % use->wakings;
	if (slot < WAKERS_SAMPLED)
		use->wakers[slot] = waiting->waker->id;
	use->last_release = MAX(use->last_release, waiting->span.end);
}

static void note_object(struct habits *habits, GHashTable *waiters,
			const struct waiting *waiting)
{
	const struct wait_object *object = waiting->class.object;
	const struct thread *waker =
		waiting->ending == ENDING_SIGNAL ? NULL : waiting->waker;
	struct known_wait *known = know(habits, waiting->span.data);
	struct waiter waiter = { waiting->use, waiting->thread };
	int64_t length = waiting->span.end - waiting->span.start;

	waiting->use->has_retries |= waiting_is_fruitless(waiting);
	if (object->type != OBJECT_FUTEX) {
		note_end(waiting->use, is_second_end(object), waiting->thread);
		note_end(waiting->use, !is_second_end(object), waker);
		if (waker && object_is_client(object))
			habits->threads[waker->id].serves = true;
		return;
	}

	if (waiting->ending == ENDING_TIMEOUT)
		waiting->use->has_turns |= length >= GIL_TURN_NS &&
					   length < 2 * GIL_TURN_NS;
	if (waker)
		note_release(waiting->use, waiting);
	if (waiting->class.kind == WAIT_FUTEX &&
	    known->waiter != waiting->thread->id)
		g_hash_table_add(waiters, g_memdup2(&waiter, sizeof(waiter)));
	known->waiter = waiting->thread->id;
}

static void note_waits(struct habits *habits, GHashTable *waiters,
		       const struct thread *thread)
{
	struct thread_habits *own = &habits->threads[thread->id];
	struct waiting waiting;

	strip_for_each(walk, thread->states, 0, INT64_MAX) {
		if (!state_is_waiting(state_in(walk.span.data)) ||
		    !state_detail(walk.span.data))
			continue;

		habits_read(habits, thread, &walk.span, &waiting);
		if (waiting.wait->interrupted) {
			note_softirq(habits, &waiting);
			continue;
		}
		if (waiting.use)
			note_object(habits, waiters, &waiting);
		if (waiting.class.place != IDLE_FUTEX)
			own->places |= 1U << waiting.class.place;
		if (waiting.class.place == IDLE_SERVER) {
			own->serves = true;
			own->is_dedicated |= !waiting.class.is_poll;
		}
		own->takes_locks |= waiting.class.kind == WAIT_LOCK;
	}
}

/*
 * A lock passes among equals: those who wait for it are those who release it. A
 * queue's workers wait on its futex too, but others wake them.
 */
static bool is_lock(const struct habits *habits, GHashTable *waiters,
		    const struct object_use *use)
{
	uint32_t sampled = MIN(use->wakings, WAKERS_SAMPLED), equals = 0;
	uint32_t first = 0;
	bool are_several = false;

	for (uint32_t i = 0; i < sampled; i++) {
		struct waiter waker = { use, model_thread(habits->model,
							  use->wakers[i]) };

		if (!g_hash_table_contains(waiters, &waker))
			continue;
		first = first ?: use->wakers[i];
		are_several |= use->wakers[i] != first;
		equals++;
	}
	return are_several && 2 * equals > sampled;
}

static void find_locks(struct habits *habits, GHashTable *waiters)
{
	GHashTableIter iter;
	void *each;

	g_hash_table_iter_init(&iter, habits->uses);
	while (g_hash_table_iter_next(&iter, NULL, &each))
		((struct object_use *)each)->is_lock =
			is_lock(habits, waiters, each);

	g_hash_table_iter_init(&iter, waiters);
	while (g_hash_table_iter_next(&iter, &each, NULL)) {
		const struct waiter *waiter = each;
		struct thread_habits *own =
			&habits->threads[waiter->thread->id];

		if (waiter->use->is_lock)
			own->takes_locks = true;
		else
			own->places |= 1U << IDLE_FUTEX;
	}
}

static bool reclaims(const struct thread *thread)
{
	for (uint32_t row = 0; thread->detours && row < thread->detours->count;
	     row++)
		if (detour_in(thread->detours->rows[row].data) ==
		    DETOUR_RECLAIM)
			return true;
	return false;
}

static void link_families(struct habits *habits)
{
	const struct process *process;
	const struct thread *thread;

	for_each_of(thread, habits->model->threads, 1) {
		struct process_habits *its =
			&habits->processes[thread->process->id];

		if (!thread->states)
			continue;
		habits->threads[thread->id].next = its->first;
		habits->threads[thread->id].reclaims = reclaims(thread);
		its->first = thread;
		its->serves |= habits_of(habits, thread)->serves;
	}

	for_each_of(process, habits->model->processes, 1) {
		if (!process->parent)
			continue;
		habits->processes[process->id].older =
			habits->processes[process->parent->id].child;
		habits->processes[process->parent->id].child = process;
	}
}

void habits_init(struct habits *habits, const struct model *model)
{
	g_autoptr(GHashTable) waiters =
		g_hash_table_new_full(hash_waiter, same_waiter, g_free, NULL);
	const struct thread *thread;

	*habits = (struct habits){
		.model = model,
		.threads = g_new0(struct thread_habits, model->threads->len),
		.processes =
			g_new0(struct process_habits, model->processes->len),
		.known = g_new0(struct known_wait,
				STATE_MASK + model->waits->len),
		.uses = g_hash_table_new_full(hash_object, same_object, NULL,
					      g_free),
		.pairs = g_hash_table_new(hash_pointer, NULL),
		.listeners = g_hash_table_new(NULL, NULL),
	};
	for_each_of(thread, model->threads, 1)
		if (thread->states)
			note_waits(habits, waiters, thread);
	find_locks(habits, waiters);
	link_families(habits);
	habits->is_complete = true;
}

void habits_clear(struct habits *habits)
{
	g_free(habits->threads);
	g_free(habits->processes);
	g_free(habits->known);
	g_hash_table_unref(habits->uses);
	g_hash_table_unref(habits->pairs);
	g_hash_table_unref(habits->listeners);
}

/* Processes of one server, such as PostgreSQL's, pass their locks on by signal. */
static bool is_signalled_by_sibling(const struct waiting *waiting)
{
	const struct process *own = waiting->thread->process;

	return waiting->class.kind == WAIT_SIGNAL && waiting->waker &&
	       waiting->waker->process != own &&
	       waiting->waker->process->parent == own->parent;
}

/* A program's own slice marks a piece of work, unless it lasts for good. */
static bool is_in_request(const struct habits *habits,
			  const struct waiting *waiting)
{
	uint32_t id =
		strip_at(waiting->thread->markers, waiting->span.start).data;

	return id && model_slice(habits->model, id)->end >= waiting->span.end;
}

/*
 * A thread has one place where it waits for work. If that is known to be a socket,
 * its other waits are in the middle of a request.
 */
bool habits_is_idle(const struct habits *habits, const struct waiting *waiting)
{
	const struct thread *thread = waiting->thread;
	const struct thread_habits *own = habits_of(habits, thread);
	const struct span *span = &waiting->span;

	if (thread->markers && waiting->class.place != IDLE_SERVER &&
	    is_in_request(habits, waiting))
		return false;

	switch (waiting->class.place) {
	case IDLE_NEVER:
		return false;
	case IDLE_TIMER:
		return !own->serves && (!waits_in(habits, thread, IDLE_FUTEX) ||
					span->end - span->start < NAP_NS);
	case IDLE_INPUT:
		return !own->serves || !waiting->use;
	case IDLE_FUTEX:
		if (waiting->use)
			return !own->is_dedicated;
		return !own->takes_locks ||
		       waits_in(habits, thread, IDLE_FUTEX);
	case IDLE_POLL:
		return !own->serves || !is_signalled_by_sibling(waiting);
	default:
		return true;
	}
}

/* A server that polls no socket is not waiting for a client: PostgreSQL, for a lock. */
static bool is_deaf(const struct habits *habits, const struct waiting *waiting)
{
	const struct wait *wait = waiting->wait;

	if (!habits_of(habits, waiting->thread)->serves ||
	    waiting_is_answered(waiting) || !wait->nr_objects ||
	    wait->nr_objects > WAIT_OBJECTS_MAX)
		return false;
	for (uint32_t i = 0; i < wait->nr_objects; i++)
		if (!wait->objects[i] || object_is_socket(wait->objects[i]))
			return false;
	return true;
}

static bool is_busy_at(const struct habits *habits, const struct thread *thread,
		       int64_t time)
{
	struct waiting waiting;
	struct span span;

	if (!thread->states)
		return false;

	span = strip_at(thread->states, time);
	if (!state_is_waiting(state_in(span.data)))
		return state_in(span.data) > STATE_UNKNOWN &&
		       state_in(span.data) < STATE_DEAD;
	habits_read(habits, thread, &span, &waiting);
	return !habits_is_idle(habits, &waiting) || is_deaf(habits, &waiting);
}

bool habits_is_busy(const struct habits *habits, const struct thread *thread,
		    const struct span *during)
{
	int64_t step = (during->end - during->start) / 4;
	int moments = 0;

	for (int i = 1; i <= 3; i++)
		moments += is_busy_at(habits, thread, during->start + i * step);
	return moments >= 2;
}

const struct thread *habits_other_end(const struct habits *habits,
				      const struct waiting *waiting)
{
	const struct wait_object *object = waiting->class.object;
	const struct object_use *use = waiting->use;
	const struct thread *other;

	if (!use || (object->type != OBJECT_PIPE && !object_is_client(object)))
		return NULL;

	other = use->ends[!is_second_end(object)];
	if (other || !object_is_client(object))
		return other;

	/* Nobody was seen to take this connection, so it is whoever listens. */
	use = g_hash_table_lookup(habits->listeners,
				  GUINT_TO_POINTER(object->name));
	return use && !use->is_crowded ? use->ends[0] : NULL;
}
