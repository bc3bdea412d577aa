// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/loops.h"
#include "analysis/read/hash.h"

#define CANDIDATES_MAX 64
#define ROWS_MAX 65536

struct loop_survey {
	struct walk *w;
	struct frame *f;
	GHashTable *clients; /* the uses of others' connections */
	GHashTable *wakers;  /* of waits too short to have an object */
	uint32_t accepted;
	GArray *answers; /* struct waiting */
	int64_t last_event;
	int64_t busy;
};

/* Where the trace does not say, a sleep that a packet ended is taken for a poll. */
static bool is_for_events(const struct waiting *waiting)
{
	return waiting->class.is_poll ||
	       (waiting->is_waker_inferred && !waiting->use);
}

bool loop_may_be_shared(const struct walk *w, const struct frame *f,
			const struct waiting *waiting)
{
	if (!f->is_for_other)
		return false;
	return is_for_events(waiting) ||
	       (waiting->class.kind == WAIT_FUTEX && f->is_for_client &&
		habits_is_idle(w->habits, waiting));
}

int64_t loop_asked(struct walk *w, const struct waiting *answer, int64_t from)
{
	const struct thread *server = answer->waker;
	int64_t busy_since = -1;
	struct waiting waiting;
	struct span span;

	if (!server || !server->states)
		return -1;

	span = strip_at(server->states, answer->span.end - 1);
	for (int i = 0; i < ROWS_MAX && span.row != NO_ROW; i++, w->credit--) {
		if (span.end <= from)
			return busy_since < 0 ? from : busy_since;

		/* It may be asleep again by the time that its answer is delivered. */
		if (state_is_waiting(state_in(span.data)) &&
		    span.end < answer->span.end) {
			habits_read(w->habits, server, &span, &waiting);
			if (waiting.class.place == IDLE_SERVER &&
			    (!waiting.class.is_epoll ||
			     waiting.use == answer->use))
				return span.end;
			if (busy_since < 0 &&
			    (waiting.class.is_epoll ||
			     habits_is_idle(w->habits, &waiting)))
				busy_since = span.end;
		}
		/* It was made for this request. */
		if (!span.row && busy_since < 0)
			return MAX(span.start, from);
		span = strip_span(server->states, span.row - 1);
	}
	return busy_since;
}

static void note_event(struct loop_survey *s, const struct waiting *waiting)
{
	const struct wait_object *object = waiting->class.object;
	const struct thread *waker = waiting->waker;
	bool is_ours = waker && s->w->visits[waker->process->id];

	if (!waiting_is_answered(waiting))
		return;

	if (object_is_client(object) ||
	    (!object && waker && !is_ours &&
	     habits_of(s->w->habits, waker)->serves))
		g_array_append_vals(s->answers, waiting, 1);
	else if (object_is_server(object) && object->role == ROLE_LISTENER)
		s->accepted += !is_ours;
	else if (object_is_server(object) &&
		 (s->f->entry ? !objects_are_one(object, s->f->entry) :
				!is_ours))
		g_hash_table_add(s->clients, waiting->use);
	else if (!object && waker && !is_ours)
		g_hash_table_add(s->wakers, waker->process);
	else
		return;
	s->last_event = MAX(s->last_event, waiting->span.end);
}

static void survey_thread(struct loop_survey *s, const struct thread *thread)
{
	struct frame *f = s->f;
	struct waiting waiting;

	s->w->credit--;
	strip_for_each(each, thread->states, f->from, f->end) {
		const struct span *span = &each.span;
		enum thread_state state = state_in(span->data);

		s->w->credit--;
		if (state == STATE_RUNNING || state_wants_cpu(state) ||
		    state_is_blocked(state))
			s->busy = MIN(s->busy + overlap(span->start, span->end,
							f->from, f->end),
				      TIME_MAX);
		if (state != STATE_SLEEPING || span->end <= f->from)
			continue;

		habits_read(s->w->habits, thread, span, &waiting);
		if (thread == f->thread && span->start < f->loop.first_idle &&
		    loop_may_be_shared(s->w, f, &waiting))
			f->loop.first_idle = MAX(span->start, f->from);
		if (span->end <= f->end && (is_for_events(&waiting) ||
					    waiting.class.kind == WAIT_SOCKET))
			note_event(s, &waiting);
	}
}

static int latest_first(const void *a, const void *b)
{
	int64_t first = ((const struct waiting *)a)->span.end;
	int64_t second = ((const struct waiting *)b)->span.end;

	return (first < second) - (first > second);
}

/*
 * For an upstream that cannot be looked into: when the longest silence began on
 * the connection of the loop's last event.
 */
static int64_t silent_since(const struct loop_survey *s,
			    const struct waiting *last)
{
	int64_t later = last->span.end, since = -1, longest = -1;

	if (!last->use || last->span.end != s->last_event)
		return -1;

	for (unsigned int i = 1; i <= s->answers->len; i++) {
		const struct waiting *each =
			i < s->answers->len ?
				&g_array_index(s->answers, struct waiting, i) :
				NULL;
		int64_t time = each ? each->span.end : s->f->from;

		if (each && each->use != last->use)
			continue;
		if (later - time > longest) {
			longest = later - time;
			since = time;
		}
		later = time;
	}
	return 2 * longest >= s->f->end - s->f->from ? since : -1;
}

/* The answer comes just before the loop's own, to a request that took most of the time. */
static bool find_exchange(struct loop_survey *s, struct exchange *exchange)
{
	const struct frame *f = s->f;
	int64_t length = f->end - f->from;

	g_array_sort(s->answers, latest_first);
	for (unsigned int i = 0; i < MIN(s->answers->len, CANDIDATES_MAX);
	     i++) {
		const struct waiting *answer =
			&g_array_index(s->answers, struct waiting, i);

		if (f->end - answer->span.end > length / 4)
			break;
		*exchange = (struct exchange){ *answer, loop_asked(s->w, answer,
								   f->from) };
		if (exchange->asked >= 0 &&
		    2 * (answer->span.end - exchange->asked) >= length)
			return true;
	}

	if (!s->answers->len)
		return false;
	exchange->answer = g_array_index(s->answers, struct waiting, 0);
	exchange->asked = silent_since(s, &exchange->answer);
	/* A server that sleeps only in a blocking call has said when it was asked. */
	return exchange->asked >= 0 &&
	       f->end - exchange->answer.span.end <= length / 4 &&
	       !(exchange->answer.waker &&
		 habits_of(s->w->habits, exchange->answer.waker)->is_dedicated);
}

/* The workers of Go and tokio take turns at polling, and park on a futex otherwise. */
static bool shares_its_work(const struct walk *w, const struct waiting *waiting)
{
	return waiting->class.kind == WAIT_FUTEX ||
	       (waiting->class.is_epoll &&
		waits_in(w->habits, waiting->thread, IDLE_FUTEX));
}

bool loop_survey(struct walk *w, struct frame *f, const struct waiting *waiting,
		 struct exchange *exchange)
{
	g_autoptr(GHashTable) clients = g_hash_table_new(hash_pointer, NULL);
	g_autoptr(GHashTable) wakers = g_hash_table_new(hash_pointer, NULL);
	g_autoptr(GArray)
		answers = g_array_new(FALSE, FALSE, sizeof(struct waiting));
	struct loop_survey s = { w, f, clients, wakers, .answers = answers };
	struct loop *loop = &f->loop;
	int64_t length = f->end - f->from;

	*loop = (struct loop){ .is_surveyed = true, .first_idle = w->time };
	if (shares_its_work(w, waiting)) {
		for_each_thread(thread, w->habits, f->thread->process)
			survey_thread(&s, thread);
	} else {
		survey_thread(&s, f->thread);
	}

	loop->idle_percent =
		100 * (double)MAX(length - s.busy, 0) / (double)length;
	loop->connections =
		MAX(MAX(g_hash_table_size(clients), g_hash_table_size(wakers)),
		    s.accepted);
	/* If we are not its client, then one client is whom it works for. */
	loop->is_shared = loop->connections > (f->is_for_client ? 0 : 1);
	/* With no sockets to go by, one of its wakers may be an upstream. */
	loop->connections -= loop->is_shared && waiting->is_waker_inferred &&
			     !waiting->use;
	return loop->is_shared && find_exchange(&s, exchange);
}
