// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/report/phrases.h"
#include "analysis/report/survey.h"
#include "analysis/report/trail.h"

#define ROWS_MAX 40
/* A thread matters with this part of the whole, or as a link to a cause that has it. */
#define MATTERS_PART 50

static const struct stretch *stretch_at(const struct trail *t, unsigned int i)
{
	const GArray *path = t->report->explanation->tree->path;

	/* The walk went backwards. */
	return &g_array_index(path, struct stretch, path->len - 1 - i);
}

static bool is_here(const struct trail *t, const struct thread *thread)
{
	return thread && thread->id && model_of(thread) == t->report->model;
}

static void add_row(struct trail *t, const struct thread *thread)
{
	if (!is_here(t, thread) || t->rows[thread->id] ||
	    t->threads->len == ROWS_MAX)
		return;
	g_ptr_array_add(t->threads, (void *)thread);
	t->rows[thread->id] = t->threads->len;
}

static void choose_rows(struct trail *t)
{
	const struct explanation *e = t->report->explanation;
	g_autoptr(GPtrArray) ranked = NULL;
	GHashTable *tallies = tallies_new();
	const struct cause *cause;
	const struct tally *tally;

	add_row(t, t->query.thread);
	for_each_of(cause, e->causes, 0) {
		if (cause->total < e->whole / MATTERS_PART)
			continue;
		for (unsigned int i = 0; i < cause->length; i++) {
			add_row(t, cause->chain[i].thread);
			add_row(t, cause->chain[i].peer);
		}
		add_row(t, cause->culprit);
	}

	for (unsigned int i = 0; i < e->tree->path->len; i++)
		tally_add(tallies, stretch_at(t, i)->thread,
			  stretch_at(t, i)->amount);
	ranked = tallies_rank(tallies, UINT_MAX);
	for_each_of(tally, ranked, 0) {
		if (tally->total >= e->whole / MATTERS_PART)
			add_row(t, tally->thread);
		t->nr_others += !is_here(t, tally->thread) ||
				!t->rows[tally->thread->id];
	}
}

static int by_arrival(const void *a, const void *b, void *data)
{
	const int64_t *arrivals = data;
	int64_t first = arrivals[(*(struct thread *const *)a)->id];
	int64_t second = arrivals[(*(struct thread *const *)b)->id];

	return (first > second) - (first < second);
}

/* A thread that only passes a wait on is reached when the next in its chain is. The sort is stable. */
static void order_rows(struct trail *t)
{
	const struct explanation *e = t->report->explanation;
	unsigned int count = t->report->model->threads->len;
	g_autofree int64_t *arrivals = g_new(int64_t, count);
	const struct thread *thread;
	const struct cause *cause;

	for (unsigned int id = 0; id < count; id++)
		arrivals[id] = INT64_MAX;
	for (unsigned int i = e->tree->path->len; i--;)
		if (is_here(t, stretch_at(t, i)->thread))
			arrivals[stretch_at(t, i)->thread->id] =
				stretch_at(t, i)->start;
	for_each_of(cause, e->causes, 0) {
		for (unsigned int i = cause->length; i--;) {
			const struct link *link = &cause->chain[i];

			if (is_here(t, link->thread) && is_here(t, link->peer))
				arrivals[link->thread->id] =
					MIN(arrivals[link->thread->id],
					    arrivals[link->peer->id]);
		}
	}
	arrivals[t->query.thread->id] = -1;

	g_ptr_array_sort_with_data(t->threads, by_arrival, arrivals);
	for_each_of(thread, t->threads, 0)
		t->rows[thread->id] = thread_at + 1;
}

struct trail *trail_make(const struct model *model,
			 const struct report_query *query)
{
	struct trail *t = g_new0(struct trail, 1);

	t->query = *query;
	t->query.keeps_path = true;
	t->report = report_make(model, &t->query);
	t->threads = g_ptr_array_new();
	t->rows = g_malloc0(model->threads->len);
	choose_rows(t);
	order_rows(t);
	return t;
}

void trail_free(struct trail *t)
{
	report_free(t->report);
	g_ptr_array_unref(t->threads);
	g_free(t->rows);
	g_free(t);
}

/* The first that ends after @time. */
static unsigned int find_stretch(const struct trail *t, int64_t time)
{
	unsigned int low = 0, high = t->report->explanation->tree->path->len;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (stretch_at(t, middle)->end <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A step's own example may be of another object, so the thread's state is asked. */
static void name_leg(struct leg *leg)
{
	const struct model *model = model_of(leg->thread);
	const struct strip *states = leg->thread->states;
	const struct wait *wait = state_wait(
		model, states ? strip_at(states, leg->end - 1).data : 0);
	const struct step *step = leg->step;

	if (step->key.kind == STEP_PEER &&
	    step->key.parent->key.kind == STEP_CPU_RIVALS &&
	    !step->has_other_tasks)
		leg->rival = step->example.thread;
	while (step->key.kind == STEP_PEER)
		step = step->key.parent;

	leg->kind = step->key.kind;
	leg->object = model_text(model, wait->objects[0] ?
						wait->objects[0]->name :
					wait->function ?:
							 step->key.name);
}

GArray *trail_legs(const struct trail *t, int64_t from, int64_t to,
		   unsigned int width)
{
	GArray *legs = g_array_new(FALSE, FALSE, sizeof(struct leg));
	unsigned int count = t->report->explanation->tree->path->len;
	int64_t pixel = (to - from) / width ?: 1;
	int64_t drawn[ROWS_MAX + 1] = {}; /* by row, up to when */

	for (unsigned int i = find_stretch(t, from);
	     i < count && stretch_at(t, i)->start <= to;) {
		const struct stretch *most = stretch_at(t, i);
		struct leg leg = { most->thread, most->start,
				   .end = most->end };
		int64_t *until =
			&drawn[is_here(t, leg.thread) ? t->rows[leg.thread->id] :
							0];

		while (++i < count && stretch_at(t, i)->start == leg.start)
			if (stretch_at(t, i)->amount > most->amount)
				most = stretch_at(t, i);
		if (leg.end - leg.start < pixel && leg.start < *until)
			continue;

		*until = leg.start + pixel;
		leg.step = most->step;
		name_leg(&leg);
		g_array_append_val(legs, leg);
	}
	return legs;
}

char *trail_phrase(const struct trail *t, const struct cause *cause)
{
	GString *text = g_string_new(NULL);

	if (cause->verdict == VERDICT_UNKNOWN)
		g_string_append(text, "time that the trace does not show");
	else
		phrase_chain(text, t->report->explanation, cause,
			     disk_use_of(t->report, cause).device);
	return g_string_free(text, FALSE);
}
