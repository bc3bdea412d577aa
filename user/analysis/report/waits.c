// SPDX-License-Identifier: GPL-2.0-only
/* The longest waits, one for each thread: who held the CPU, and who woke whom. */

#include "analysis/report/survey.h"

#define CHAIN_MAX 8
#define HOLDERS_MAX 3
/* So many are there for the findings to choose from, however few are listed. */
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

static GPtrArray *rank_waits(const struct survey *s, GHashTable *tallies,
			     bool for_cpu)
{
	for (unsigned int id = 1; id < s->model->threads->len; id++) {
		nominate(s, tallies,
			 for_cpu ? &s->threads[id].latency :
				   &s->threads[id].stall);
		if (for_cpu)
			nominate(s, tallies, &s->threads[id].throttled);
	}
	return tallies_rank(tallies, MAX(s->query->top, WAITS_MIN));
}

static json_t *describe_wait(const struct survey *s,
			     const struct thread *thread,
			     const struct span *span)
{
	json_t *entry = describe_thread(json_object(), s->model, thread);

	describe_time(entry, s->model, span->start, span->end);
	return describe_state(entry, s->model, span->data);
}

static json_t *holders_of(const struct survey *s, int cpu,
			  const struct span *wait)
{
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	json_t *list = json_array();
	const struct tally *tally;

	if (cpu < 0 || !s->model->runs[cpu])
		return list;
	layer_for_each(run, s->model->runs[cpu], wait->start, wait->end)
		tally_add(tallies, model_thread(s->model, run.span.data),
			  overlap(run.span.start, run.span.end, wait->start,
				  wait->end));

	ranked = tallies_rank(tallies, HOLDERS_MAX);
	for_each_of(tally, ranked, 0) {
		json_t *entry =
			describe_thread(json_object(), s->model, tally->key);

		json_put_number(entry, "duration_ns", tally->weight);
		if (tally->weight)
			json_array_append(list, entry);
		json_decref(entry);
	}
	return list;
}

static json_t *describe_latency(const struct survey *s, const struct span *wait)
{
	const struct thread *thread = thread_of(s, wait);
	const struct thread_survey *t = &s->threads[thread->id];
	json_t *entry = describe_wait(s, thread, wait);
	int64_t length = wait->end - wait->start, held = 0;
	int cpu = cpu_after(thread, wait);
	struct times times = {};
	json_t *holder;
	size_t i;

	times_add(s, &times, thread, wait, wait->start, wait->end);
	json_put_number(entry, "cpu", cpu);
	json_put_number(entry, "throttled_ns", times.of[USE_THROTTLED]);
	json_put_text(entry, "cgroup",
		      model_text(s->model, t->throttle ? t->throttle->key.name :
							 thread->cgroup));
	json_array_foreach(json_put(entry, "holders", holders_of(s, cpu, wait)),
			   i, holder)
		held += json_number_at(holder, "duration_ns");

	json_put_text(entry, "cause",
		      wait == &t->throttled		    ? "throttled" :
		      held > length / 2 || i == HOLDERS_MAX ? "contention" :
							      "idle");
	json_put_number(entry, "waits", (json_int_t)t->waits_for_cpu);
	json_put(entry, "total", describe_times(json_object(), &t->times));
	return entry;
}

void report_latencies(struct survey *s)
{
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = rank_waits(s, tallies, true);
	json_t *list = survey_list(s, "latencies");
	const struct tally *tally;

	for_each_of(tally, ranked, 0)
		json_array_append_new(list, describe_latency(s, tally->key));
}

/* What ended a wait: a thread's id, WOKEN_BY_IRQ, or 0 if that is not known. */
static uint32_t waker_of(const struct thread *thread, const struct span *wait)
{
	uint32_t next = layer_span(thread->states, wait->row + 1).data;

	return state_in(next) == STATE_RUNNABLE ? state_detail(next) : 0;
}

/* Of those that ended in [@from, @to]. Its data is 0 if there is none. */
static struct span longest_wait(const struct thread *thread, int64_t from,
				int64_t to)
{
	struct span longest = {};

	if (!thread->states)
		return longest;
	layer_for_each(walk, thread->states, from, to)
		if (state_in(walk.span.data) >= STATE_SLEEPING &&
		    walk.span.end <= to &&
		    overlap(walk.span.start, walk.span.end, from, to) >
			    overlap(longest.start, longest.end, from, to))
			longest = walk.span;
	return longest;
}

/* Each waker comes with how it had spent the stall, and with its own longest wait. */
static json_t *chain_behind(const struct survey *s, const struct thread *thread,
			    struct span wait)
{
	json_t *chain = json_array();
	int64_t from = wait.start;

	for (uint32_t waker; wait.data && json_array_size(chain) < CHAIN_MAX &&
			     (waker = waker_of(thread, &wait));) {
		struct times times = {};
		int64_t woke = wait.end;
		json_t *link;

		if (waker == WOKEN_BY_IRQ) {
			json_array_append_new(
				chain, json_pack("{sb}", "interrupt", true));
			break;
		}

		thread = model_thread(s->model, waker);
		wait = longest_wait(thread, from, woke);
		link = wait.data ?
			       describe_wait(s, thread, &wait) :
			       describe_thread(json_object(), s->model, thread);
		if (thread->states) {
			layer_for_each(walk, thread->states, from, woke)
				times_add(s, &times, thread, &walk.span, from,
					  woke);
		}
		json_put_number(link, "woke_ns", woke - s->model->facts.start);
		json_array_append_new(chain, describe_times(link, &times));

		/* One that was mostly at work is where the time went. */
		if (times.of[USE_RUNNING] > (woke - from) / 2)
			break;
	}
	return chain;
}

void report_stalls(struct survey *s)
{
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = rank_waits(s, tallies, false);
	json_t *list = survey_list(s, "stalls");
	const struct tally *tally;

	for_each_of(tally, ranked, 0) {
		const struct span *stall = tally->key;
		const struct thread *thread = thread_of(s, stall);
		json_t *entry = describe_wait(s, thread, stall);

		json_put(entry, "chain", chain_behind(s, thread, *stall));
		json_array_append_new(list, entry);
	}
}
