// SPDX-License-Identifier: GPL-2.0-only
/* The longest waits, one for each thread: who held the CPU, and who woke whom. */

#include "analysis/report/survey.h"

#define CHAIN_MAX 8
#define HOLDERS_MAX 3
/* Keep at least this many for the findings, however few are listed. */
#define WAITS_MIN 50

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

static struct thread_wait wait_of(const struct survey *s,
				  const struct thread *thread,
				  const struct span *span)
{
	return (struct thread_wait){ thread,
				     span->start - s->model->facts.start,
				     span->end - span->start, span->data };
}

static GPtrArray *holders_of(const struct survey *s, int cpu,
			     const struct span *wait)
{
	GHashTable *tallies = tallies_new();
	GPtrArray *holders;

	if (cpu >= 0 && s->model->runs[cpu]) {
		strip_for_each(run, s->model->runs[cpu], wait->start, wait->end)
			tally_add(tallies,
				  model_thread(s->model, run.span.data),
				  overlap(run.span.start, run.span.end,
					  wait->start, wait->end));
	}

	/* A run that only touches the wait held the CPU for none of it. */
	holders = tallies_rank(tallies, HOLDERS_MAX);
	while (holders->len &&
	       !((struct tally *)holders->pdata[holders->len - 1])->total)
		list_shorten(holders, holders->len - 1);
	return survey_keep(s, holders);
}

static bool is_contended(const struct latency *latency)
{
	const struct tally *holder;
	int64_t held = 0;

	for_each_of(holder, latency->holders, 0)
		held += holder->total;
	return held > latency->wait.duration / 2 ||
	       latency->holders->len == HOLDERS_MAX;
}

static void add_latency(const struct survey *s, const struct span *wait)
{
	const struct thread *thread = thread_of(s, wait);
	const struct thread_survey *t = &s->threads[thread->id];
	struct latency *latency = ADD_ROW(s->report->latencies, struct latency,
					  .wait = wait_of(s, thread, wait),
					  .cpu = cpu_after(thread, wait),
					  .waits = t->waits_for_cpu,
					  .total = t->times);
	struct times times = {};

	times_add(s, &times, thread, wait, wait->start, wait->end);
	latency->throttled = times.of[USE_THROTTLED];
	latency->cgroup =
		model_text(s->model, quota_holder(s->model, thread, wait) ?:
					     thread->cgroup);
	latency->holders = holders_of(s, latency->cpu, wait);
	latency->cause = wait == &t->throttled ? CAUSE_THROTTLED :
			 is_contended(latency) ? CAUSE_CONTENTION :
						 CAUSE_IDLE;
}

void report_latencies(struct survey *s)
{
	g_autoptr(GPtrArray) ranked = rank_waits(s, true);
	const struct tally *tally;

	s->report->latencies = survey_list(s);
	for_each_of(tally, ranked, 0)
		add_latency(s, tally->key);
}

/* What ended a wait: a thread's id, WOKEN_BY_IRQ, or 0 if that is not known. */
static uint32_t waker_of(const struct thread *thread, const struct span *wait)
{
	uint32_t next = strip_span(thread->states, wait->row + 1).data;

	return state_in(next) == STATE_RUNNABLE ? state_detail(next) : 0;
}

/* The longest wait that ended in [@from, @to]. Its data is 0 if there is none. */
static struct span longest_wait(const struct thread *thread, int64_t from,
				int64_t to)
{
	struct span longest = {};

	if (!thread->states)
		return longest;
	strip_for_each(walk, thread->states, from, to)
		if (state_in(walk.span.data) >= STATE_SLEEPING &&
		    walk.span.end <= to &&
		    overlap(walk.span.start, walk.span.end, from, to) >
			    overlap(longest.start, longest.end, from, to))
			longest = walk.span;
	return longest;
}

/* Follows a wait to its waker, then that one's longest wait to its waker, and so on. */
static GPtrArray *chain_behind(const struct survey *s,
			       const struct thread *thread, struct span wait)
{
	GPtrArray *chain = survey_list(s);
	int64_t from = wait.start;

	for (uint32_t id; wait.data && chain->len < CHAIN_MAX &&
			  (id = waker_of(thread, &wait));) {
		int64_t woke = wait.end;
		struct waker *waker =
			ADD_ROW(chain, struct waker,
				.woke = woke - s->model->facts.start);

		if (id == WOKEN_BY_IRQ)
			break;

		thread = model_thread(s->model, id);
		wait = longest_wait(thread, from, woke);
		waker->wait = wait_of(s, thread, &wait);
		if (thread->states) {
			strip_for_each(walk, thread->states, from, woke)
				times_add(s, &waker->times, thread, &walk.span,
					  from, woke);
		}

		/* A waker that was mostly running is the cause, so stop there. */
		if (waker->times.of[USE_RUNNING] > (woke - from) / 2)
			break;
	}
	return chain;
}

void report_stalls(struct survey *s)
{
	g_autoptr(GPtrArray) ranked = rank_waits(s, false);
	const struct tally *tally;

	s->report->stalls = survey_list(s);
	for_each_of(tally, ranked, 0) {
		const struct span *span = tally->key;
		const struct thread *thread = thread_of(s, span);

		ADD_ROW(s->report->stalls, struct stall,
			wait_of(s, thread, span),
			chain_behind(s, thread, *span));
	}
}
