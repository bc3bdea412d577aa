// SPDX-License-Identifier: GPL-2.0-only
/* The one pass over all threads' states, and sums that are ranked. */

#include "analysis/read/hash.h"
#include "analysis/report/survey.h"

GHashTable *tallies_new(void)
{
	return g_hash_table_new(hash_pointer, NULL);
}

struct tally *tally_add(GHashTable *tallies, const void *key, int64_t weight)
{
	struct tally *tally = g_hash_table_lookup(tallies, key);

	if (!tally) {
		tally = g_new0(struct tally, 1);
		tally->key = key;
		tally->order = g_hash_table_size(tallies);
		g_hash_table_insert(tallies, (void *)key, tally);
	}
	accumulate(&tally->total, weight);
	tally->worst = MAX(tally->worst, weight);
	tally->count++;
	return tally;
}

static int by_total(const void *a, const void *b)
{
	const struct tally *first = *(void *const *)a,
			   *second = *(void *const *)b;

	if (first->total != second->total)
		return first->total < second->total ? 1 : -1;
	return first->order < second->order ? -1 : 1;
}

GPtrArray *tallies_rank(GHashTable *tallies, unsigned int top)
{
	GPtrArray *ranked = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter iter;
	void *tally;

	g_hash_table_iter_init(&iter, tallies);
	while (g_hash_table_iter_next(&iter, NULL, &tally))
		g_ptr_array_add(ranked, tally);
	g_hash_table_unref(tallies);
	g_ptr_array_sort(ranked, by_total);
	list_shorten(ranked, top);
	return ranked;
}

void survey_init(struct survey *s, const struct model *model,
		 const struct report_query *query)
{
	const struct trace_facts *facts = &model->facts;
	g_autofree bool *wanted = filter_apply(&query->filter, model);
	const struct thread *thread;

	*s = (struct survey){
		.model = model,
		.query = query,
		.from = facts->start +
			MIN(query->start, facts->end - facts->start),
		.to = facts->start + MIN(query->end, facts->end - facts->start),
		.threads = g_new0(struct thread_survey, model->threads->len),
		.processes = g_new0(struct times, model->processes->len),
		.last_seen = g_new0(int64_t, model->processes->len),
	};
	for_each_of(thread, model->threads, 0)
		s->threads[thread->id].is_wanted = wanted[thread->id];
}

void survey_clear(struct survey *s)
{
	g_free(s->threads);
	g_free(s->processes);
	g_free(s->last_seen);
}

bool slice_is_surveyed(const struct survey *s, const struct slice *slice)
{
	return slice->start <= s->to && slice_end(s->model, slice) >= s->from &&
	       is_wanted(s, slice->thread);
}

GPtrArray *survey_keep(const struct survey *s, GPtrArray *list)
{
	g_ptr_array_add(s->report->lists, list);
	return list;
}

GPtrArray *survey_list(const struct survey *s)
{
	return survey_keep(s, g_ptr_array_new_with_free_func(g_free));
}

void *list_add(GPtrArray *list, const void *row, size_t size)
{
	g_ptr_array_add(list, g_memdup2(row, size));
	return list->pdata[list->len - 1];
}

void times_add(const struct survey *s, struct times *times,
	       const struct thread *thread, const struct span *span,
	       int64_t from, int64_t to)
{
	enum thread_state state = state_in(span->data);
	int64_t time = overlap(span->start, span->end, from, to), throttled = 0;

	if (state == STATE_RUNNING) {
		accumulate(&times->of[USE_RUNNING], time);
	} else if (state_wants_cpu(state)) {
		if (thread->quota)
			throttled = quota_held(s->model, thread, span,
					       MAX(span->start, from),
					       MIN(span->end, to));
		accumulate(&times->of[USE_THROTTLED], MIN(throttled, time));
		accumulate(&times->of[USE_RUNNABLE],
			   time - MIN(throttled, time));
	} else if (state_is_blocked(state)) {
		accumulate(
			&times->of[state_is_io(state) ? USE_IO : USE_BLOCKED],
			time);
	} else if (state_is_waiting(state)) {
		accumulate(&times->of[USE_SLEEPING], time);
	} else if (state == STATE_UNKNOWN) {
		accumulate(&times->of[USE_UNKNOWN], time);
	}
}

void survey_note(const struct survey *s, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(s->report->notes, g_strdup_vprintf(format, args));
	va_end(args);
}

void finding_add(struct report *report, struct finding finding, GString *text)
{
	finding.text = g_string_free(text, FALSE);
	list_add(report->findings, &finding, sizeof(finding));
}

void times_sum(struct times *sum, const struct times *more)
{
	for (int use = 0; use < NR_USES; use++)
		accumulate(&sum->of[use], more->of[use]);
}

int64_t times_awake(const struct times *times)
{
	int64_t sum = 0;

	for (int use = 0; use < USE_SLEEPING; use++)
		sum = saturated(sum, times->of[use]);
	return sum;
}

/*
 * A sleep usually means that there is no work. It counts as a stall only inside a
 * marker, or when a filter chose the task.
 */
static bool is_stall(const struct survey *s, const struct thread *thread,
		     const struct span *span)
{
	enum thread_state state = state_in(span->data);

	if (state != STATE_SLEEPING)
		return state_is_blocked(state);
	/* One that never ends is usually idle, unless it is for someone's lock. */
	if (state_is_cut(thread->states, span))
		return state_wait(s->model, span->data)->owner;
	return filter_is_set(&s->query->filter) ||
	       (thread->markers && strip_at(thread->markers, span->start).data);
}

static bool is_longer(const struct survey *s, const struct span *span,
		      const struct span *than)
{
	return surveyed(s, span->start, span->end) >
	       surveyed(s, than->start, than->end);
}

/* A waking of a preempted thread is a new state, but the same wait. */
static void survey_latency(struct survey *s, const struct thread *thread,
			   struct span wait)
{
	struct thread_survey *t = &s->threads[thread->id];
	struct span *worst = &t->latency;
	struct times times = {};

	if (wait.row && state_in(thread->states->rows[wait.row - 1].data) ==
				STATE_PREEMPTED)
		wait.start = strip_span(thread->states, wait.row - 1).start;
	else if (!state_is_cut(thread->states, &wait) || wait.end > wait.start)
		t->waits_for_cpu++;

	if (thread->quota) {
		times_add(s, &times, thread, &wait, wait.start, wait.end);
		if (times.of[USE_THROTTLED] > times.of[USE_RUNNABLE])
			worst = &t->throttled;
	}
	if (is_longer(s, &wait, worst))
		*worst = wait;
}

static void survey_thread(struct survey *s, const struct thread *thread)
{
	struct thread_survey *t = &s->threads[thread->id];
	int64_t *seen = &s->last_seen[thread->process->id];

	strip_for_each(walk, thread->states, s->from, s->to) {
		const struct span *span = &walk.span;
		enum thread_state state = state_in(span->data);
		struct tally *function;

		times_add(s, &t->times, thread, span, s->from, s->to);
		if (state != STATE_UNKNOWN)
			*seen = MAX(*seen, span->end);
		if (state_wants_cpu(state))
			survey_latency(s, thread, *span);
		else if (state_is_waiting(state) &&
			 is_longer(s, span, &t->stall) &&
			 is_stall(s, thread, span))
			t->stall = *span;

		if (state_function(s->model, span->data)) {
			function = tally_add(
				s->functions,
				model_text(s->model,
					   state_function(s->model,
							  span->data)),
				surveyed(s, span->start, span->end));
			times_add(s, &function->times, thread, span, s->from,
				  s->to);
		}
	}
	times_sum(&s->processes[thread->process->id], &t->times);
}

void survey_threads(struct survey *s)
{
	const struct thread *thread;

	s->functions = tallies_new();
	for_each_of(thread, s->model->threads, 1)
		if (thread->states && is_wanted(s, thread))
			survey_thread(s, thread);
}
