// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "analysis/report/span_index.h"

/* Up to a few times this many rows are quicker to walk than to look up. */
#define STRIDE 32
#define SAMPLES 32
#define GOLDEN_RATIO 1.618033988749895

struct thread_index {
	GArray *times; /* struct times: of the rows before each STRIDE-th */
	struct strip waits; /* the data is the row of the states, + 1 */
};

/* One of a thread's runs on a CPU. */
struct run_sum {
	int64_t end;
	int64_t total; /* of it and all before it */
};

struct span_index {
	const struct survey *s;
	GHashTable *threads;
	GHashTable
		*cpus; /* of tables by thread id, of arrays of struct run_sum */
};

static const struct measure by_length;

static void free_index(void *data)
{
	struct thread_index *index = data;

	g_array_unref(index->times);
	strip_clear(&index->waits);
	g_free(index);
}

struct span_index *span_index_new(const struct survey *s)
{
	struct span_index *spans = g_new(struct span_index, 1);

	*spans = (struct span_index){
		s, g_hash_table_new_full(NULL, NULL, NULL, free_index),
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_hash_table_unref)
	};
	return spans;
}

void span_index_free(struct span_index *spans)
{
	g_hash_table_unref(spans->threads);
	g_hash_table_unref(spans->cpus);
	g_free(spans);
}

static bool is_long(const struct strip *strip, int64_t from, int64_t to)
{
	uint32_t first = strip_search(strip, 0, from);

	return strip_search(strip, first, to) - first > 3 * STRIDE;
}

static const struct thread_index *index_of(struct span_index *spans,
					   const struct thread *thread)
{
	struct thread_index *index =
		g_hash_table_lookup(spans->threads, thread);
	struct times times = {};

	if (index)
		return index;

	index = g_new0(struct thread_index, 1);
	index->times = g_array_new(FALSE, FALSE, sizeof(struct times));
	for (struct strip_walk walk = strip_walk_from(thread->states, 0);
	     strip_walk_read(&walk); walk.span.row++) {
		const struct span *span = &walk.span;

		if (!(span->row % STRIDE))
			g_array_append_val(index->times, times);
		times_add(spans->s, &times, thread, span, span->start,
			  span->end);
		if (state_is_waiting(state_in(span->data)))
			strip_add_span(&index->waits, span->start, span->end,
				       span->row + 1);
	}
	strip_index(&index->waits, 0, &by_length);
	g_hash_table_insert(spans->threads, (void *)thread, index);
	return index;
}

static void add_range(const struct survey *s, struct times *times,
		      const struct thread *thread, uint32_t row, int64_t from,
		      int64_t to)
{
	for (struct strip_walk walk = strip_walk_from(thread->states, row);
	     strip_walk_read(&walk) && walk.span.start < to; walk.span.row++)
		times_add(s, times, thread, &walk.span, from, to);
}

/* All of its time before @time. */
static struct times times_before(struct span_index *spans,
				 const struct thread *thread, int64_t time)
{
	uint32_t row = strip_search(thread->states, 0, time);
	uint32_t step = row ? (row - 1) / STRIDE : 0;
	struct times times = g_array_index(index_of(spans, thread)->times,
					   struct times, step);

	add_range(spans->s, &times, thread, step * STRIDE, 0, time);
	return times;
}

struct times span_index_times(struct span_index *spans,
			      const struct thread *thread, int64_t from,
			      int64_t to)
{
	struct times times = {}, before;

	if (!thread->states)
		return times;
	if (!is_long(thread->states, from, to)) {
		add_range(spans->s, &times, thread,
			  strip_reaching(thread->states, from), from, to);
		return times;
	}

	times = times_before(spans, thread, to);
	before = times_before(spans, thread, from);
	for (int use = 0; use < NR_USES; use++)
		times.of[use] -= before.of[use];
	return times;
}

static void keep_longer(struct span *longest, struct span span, int64_t from,
			int64_t to)
{
	if (state_is_waiting(state_in(span.data)) && span.end <= to &&
	    overlap(span.start, span.end, from, to) >
		    overlap(longest->start, longest->end, from, to))
		*longest = span;
}

struct span span_index_longest_wait(struct span_index *spans,
				    const struct thread *thread, int64_t from,
				    int64_t to)
{
	const struct strip *states = thread->states, *waits;
	struct span longest = {};
	uint32_t first, end, best;

	if (!states)
		return longest;
	if (!is_long(states, from, to)) {
		strip_for_each(walk, states, from, to)
			keep_longer(&longest, walk.span, from, to);
		return longest;
	}

	/* The one that the range begins in, and the best of those wholly inside it. */
	keep_longer(&longest, strip_at(states, from), from, to);
	waits = &index_of(spans, thread)->waits;
	first = strip_search(waits, 0, from);
	end = strip_search(waits, first, to + 1);
	best = end > first + 1 ?
		       strip_best(waits, 0, &by_length, first, end - 1) :
		       NO_ROW;
	if (best != NO_ROW)
		keep_longer(&longest,
			    strip_span(states, waits->rows[best].data - 1),
			    from, to);
	return longest;
}

static GHashTable *sum_runs(const struct strip *runs)
{
	GHashTable *by_thread = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

	strip_for_each(run, runs, 0, INT64_MAX) {
		void *id = GUINT_TO_POINTER(run.span.data);
		GArray *sums = g_hash_table_lookup(by_thread, id);
		struct run_sum sum = { run.span.end,
				       run.span.end - run.span.start };

		if (sums) {
			sum.total += g_array_index(sums, struct run_sum,
						   sums->len - 1)
					     .total;
		} else {
			sums = g_array_new(FALSE, FALSE, sizeof(sum));
			g_hash_table_insert(by_thread, id, sums);
		}
		g_array_append_val(sums, sum);
	}
	return by_thread;
}

static int64_t run_before(const GArray *sums, int64_t time)
{
	const struct run_sum *all = (void *)sums->data;
	unsigned int low = 0, high = sums->len;
	int64_t ended;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (all[middle].end > time)
			high = middle;
		else
			low = middle + 1;
	}
	ended = low ? all[low - 1].total : 0;
	return low < sums->len ?
		       MAX(all[low].total - (all[low].end - time), ended) :
		       ended;
}

static bool sample_holders(struct span_index *spans, const struct strip *runs,
			   int64_t from, int64_t to, GHashTable *tallies)
{
	GHashTable *by_thread = g_hash_table_lookup(spans->cpus, runs);
	unsigned int busy = 0;

	if (!by_thread) {
		by_thread = sum_runs(runs);
		g_hash_table_insert(spans->cpus, (void *)runs, by_thread);
	}

	for (int i = 0; i < SAMPLES; i++) {
		/* At even steps, tasks that take turns could hide one another. */
		int64_t time =
			from + (int64_t)(fmod((i + 0.5) * GOLDEN_RATIO, 1) *
					 (double)(to - from));
		uint32_t id = strip_at(runs, time).data;
		const struct thread *thread = model_thread(spans->s->model, id);
		const GArray *sums =
			g_hash_table_lookup(by_thread, GUINT_TO_POINTER(id));

		busy += id != 0;
		if (id && !g_hash_table_contains(tallies, thread))
			tally_add(tallies, thread,
				  run_before(sums, to) -
					  run_before(sums, from));
	}
	return busy > SAMPLES / 2;
}

bool span_index_holders(struct span_index *spans, int cpu, int64_t from,
			int64_t to, bool is_exact, GHashTable *tallies)
{
	const struct model *model = spans->s->model;
	const struct strip *runs = cpu >= 0 ? model->runs[cpu] : NULL;
	int64_t busy = 0;

	if (!runs)
		return false;
	if (!is_exact && is_long(runs, from, to))
		return sample_holders(spans, runs, from, to, tallies);

	strip_for_each(run, runs, from, to) {
		int64_t held = overlap(run.span.start, run.span.end, from, to);

		if (held)
			tally_add(tallies, model_thread(model, run.span.data),
				  held);
		busy += held;
	}
	return busy > (to - from) / 2;
}
