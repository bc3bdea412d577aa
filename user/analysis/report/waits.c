// SPDX-License-Identifier: GPL-2.0-only
/* The longest waits, one for each thread: who held the CPU, and who woke whom. */

#include "analysis/report/span_index.h"

/* A longer chain keeps half this many of its first links, and half of its last. */
#define CHAIN_MAX 8
#define HOLDERS_MAX 3
/*
 * This many are kept for the findings, however few are listed. Each may take a pass
 * over the trace, so the rest get only a bounded look.
 */
#define WAITS_MIN 50
#define STEPS_MAX 65536
#define BOUNDED_STEPS_MAX 32

/* A tally's key is the span, which lies in its thread's survey. */
static void nominate(const struct survey *s, GHashTable *tallies,
		     const struct span *span)
{
	if (span->data)
		tally_add(tallies, span, surveyed(s, span->start, span->end));
}

static const struct thread *thread_of(const struct survey *s,
				      const struct span *span)
{
	return model_thread(s->model,
			    ((const char *)span - (char *)s->threads) /
				    sizeof(*s->threads));
}

static GPtrArray *rank_waits(const struct survey *s, bool for_cpu)
{
	GHashTable *tallies = tallies_new();

	for (unsigned int id = 1; id < s->model->threads->len; id++) {
		nominate(s, tallies,
			 for_cpu ? &s->threads[id].latency :
				   &s->threads[id].stall);
		if (for_cpu)
			nominate(s, tallies, &s->threads[id].throttled);
	}
	return tallies_rank(tallies, MAX(s->query->top, WAITS_MIN));
}

/* Its part in the window. */
static struct span clipped(const struct survey *s, struct span span)
{
	span.start = CLAMP(span.start, s->from, s->to);
	span.end = CLAMP(span.end, span.start, s->to);
	return span;
}

static struct thread_wait wait_of(const struct survey *s,
				  const struct thread *thread,
				  const struct span *span)
{
	struct span part = clipped(s, *span);

	return (struct thread_wait){
		thread, part.start - s->model->facts.start,
		part.end - part.start, span->data,
		.is_partial = span->data && (part.start != span->start ||
					     part.end != span->end ||
					     state_is_cut(thread->states, span))
	};
}

static void add_latency(const struct survey *s, struct span_index *spans,
			const struct span *wait)
{
	const struct thread *thread = thread_of(s, wait);
	const struct thread_survey *t = &s->threads[thread->id];
	GPtrArray *list = s->report->latencies;
	struct latency *latency =
		ADD_ROW(list, struct latency, .wait = wait_of(s, thread, wait),
			.cpu = cpu_after(thread, wait),
			.waits = t->waits_for_cpu, .total = t->times);
	struct span part = clipped(s, *wait);
	GHashTable *holders = tallies_new();
	bool was_busy = span_index_holders(spans, latency->cpu, part.start,
					   part.end, list->len <= WAITS_MIN,
					   holders);
	struct times times = {};

	times_add(s, &times, thread, wait, part.start, part.end);
	latency->throttled = times.of[USE_THROTTLED];
	latency->cgroup =
		model_text(s->model, quota_holder(s->model, thread, &part) ?:
					     thread->cgroup);
	latency->holders = survey_keep(s, tallies_rank(holders, HOLDERS_MAX));
	latency->cause = wait == &t->throttled ? CAUSE_THROTTLED :
			 was_busy	       ? CAUSE_CONTENTION :
						 CAUSE_IDLE;
}

void report_latencies(struct survey *s)
{
	g_autoptr(GPtrArray) ranked = rank_waits(s, true);
	struct span_index *spans = span_index_new(s);
	const struct tally *tally;

	s->report->latencies = survey_list(s);
	for_each_of(tally, ranked, 0)
		add_latency(s, spans, tally->key);
	if (ranked->len > WAITS_MIN)
		survey_note(
			s,
			"Past the first %d waits for a CPU, who held it is found by sampling.",
			WAITS_MIN);
	span_index_free(spans);
}

/* What ended a wait: a thread's id, WOKEN_BY_IRQ, or 0 if that is not known. */
static uint32_t waker_of(const struct thread *thread, const struct span *wait)
{
	uint32_t next = strip_span(thread->states, wait->row + 1).data;

	return state_in(next) == STATE_RUNNABLE ? state_detail(next) : 0;
}

static struct waker *add_link(struct stall *stall, int64_t woke)
{
	if (stall->chain->len == CHAIN_MAX) {
		g_ptr_array_remove_index(stall->chain, CHAIN_MAX / 2);
		stall->skipped++;
	}
	return ADD_ROW(stall->chain, struct waker, .woke = woke);
}

/* Follows a wait to its waker, then that one's longest wait to its waker, and so on. */
static void follow_chain(const struct survey *s, struct span_index *spans,
			 struct stall *stall, struct span wait,
			 unsigned int steps)
{
	const struct thread *thread = stall->wait.thread;
	int64_t from = MAX(wait.start, s->from);

	for (uint32_t id; wait.data && (id = waker_of(thread, &wait));
	     steps--) {
		int64_t woke = wait.end;
		struct waker *waker;

		stall->goes_on = !steps;
		if (!steps)
			return;
		waker = add_link(stall, woke - s->model->facts.start);
		if (id == WOKEN_BY_IRQ) {
			waker->ending = state_wait(s->model, wait.data)->ending;
			return;
		}

		thread = model_thread(s->model, id);
		wait = span_index_longest_wait(spans, thread, from, woke);
		waker->wait = wait_of(s, thread, &wait);
		waker->times =
			span_index_times(spans, thread, from, MIN(woke, s->to));

		/* A waker that was mostly running is the cause, so stop there. */
		if (waker->times.of[USE_RUNNING] > surveyed(s, from, woke) / 2)
			return;
	}
}

void report_stalls(struct survey *s)
{
	g_autoptr(GPtrArray) ranked = rank_waits(s, false);
	struct span_index *spans = span_index_new(s);
	const struct tally *tally;

	s->report->stalls = survey_list(s);
	for_each_of(tally, ranked, 0) {
		const struct span *span = tally->key;
		struct stall *stall =
			ADD_ROW(s->report->stalls, struct stall,
				.wait = wait_of(s, thread_of(s, span), span),
				.chain = survey_list(s));

		follow_chain(s, spans, stall, *span,
			     tally_at < WAITS_MIN ? STEPS_MAX :
						    BOUNDED_STEPS_MAX);
	}
	span_index_free(spans);
}
