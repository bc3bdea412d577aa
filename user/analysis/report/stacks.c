// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/runtimes.h"
#include "analysis/report/stacks.h"
#include "analysis/report/survey.h"
#include "base/units.h"

static const char *const names[] = { "cpu", "off-cpu", "heap", "peak" };

/* A profile, while it is being summed. */
struct scales {
	struct survey s;
	struct profile *profile;
	GHashTable *tallies;
	int64_t freed; /* since the heaps' peaks */
};

enum weighing weighing_find(const char *name)
{
	enum weighing weighing = 0;

	while (weighing < NR_WEIGHINGS &&
	       g_ascii_strcasecmp(name, names[weighing]))
		weighing++;
	return weighing;
}

const char *weighing_name(enum weighing weighing)
{
	return names[weighing];
}

static struct tally *weigh(GHashTable *tallies, uint32_t program,
			   uint32_t stack, int64_t weight)
{
	return tally_add(tallies,
			 GSIZE_TO_POINTER((uint64_t)program << 32 | stack),
			 weight);
}

/* Takes @tallies. What has shrunk in the window is left out. */
static GPtrArray *list_stacks(const struct model *model, GHashTable *tallies,
			      unsigned int top)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) ranked = tallies_rank(tallies, top);
	const struct tally *tally;

	for_each_of(tally, ranked, 0) {
		uint64_t key = GPOINTER_TO_SIZE(tally->key);

		if (tally->total > 0)
			ADD_ROW(list, struct stack_weight,
				model_text(model, key >> 32), (uint32_t)key,
				tally->total, tally->count);
	}
	return list;
}

static int64_t growth_of(const struct survey *s,
			 const struct heap_change *change)
{
	return change->time < s->from || change->time > s->to ?
		       0 :
		       (int64_t)(change->step.allocated - change->step.freed);
}

/* How many changes lead to the peak. Those of one dump count together. */
static unsigned int find_peak(struct scales *w, const GArray *changes)
{
	const struct heap_change *all = (void *)changes->data;
	int64_t size = 0, most = 0;
	unsigned int count = 0;

	for (unsigned int i = 0; i < changes->len; i++) {
		accumulate(&size, growth_of(&w->s, &all[i]));
		if (size > most &&
		    (i + 1 == changes->len || all[i + 1].time != all[i].time)) {
			most = size;
			count = i + 1;
		}
	}
	accumulate(&w->freed, most - MAX(size, 0));
	return count;
}

static void weigh_heap(struct scales *w, const struct track *track)
{
	const struct heap_change *all = (void *)track->changes->data;
	const struct process *process = track->key.process;
	unsigned int count;

	if (process->leader ? !is_wanted(&w->s, process->leader) :
			      filter_is_set(&w->s.query->filter))
		return;
	count = find_peak(w, track->changes);
	if (w->profile->weighing == WEIGH_HEAP)
		count = track->changes->len;
	for (unsigned int i = 0; i < count; i++)
		weigh(w->tallies, process->name, all[i].lines,
		      growth_of(&w->s, &all[i]))
			->count = 0;
}

static void weigh_heaps(struct scales *w)
{
	const struct track *track;

	w->profile->unit = "bytes";
	for_each_of(track, w->s.model->tracks, 1)
		if (track->key.kind == KIND(native_memory_statistic))
			weigh_heap(w, track);
}

static void weigh_waits(struct scales *w)
{
	const struct survey *s = &w->s;
	const struct slice *slice;

	for_each_of(slice, s->model->slices, 1)
		if (slice->sort == SLICE_WAIT && slice_is_surveyed(s, slice))
			weigh(w->tallies, slice->thread->process->name,
			      slice->lines,
			      surveyed(s, slice->start,
				       slice_end(s->model, slice)));
}

static bool is_sample(const struct survey *s, const struct slice *slice)
{
	return slice->sort == SLICE_SAMPLE && slice_is_surveyed(s, slice);
}

/* Different counters' weights do not add up, so then each sample counts as one. */
static void weigh_samples(struct scales *w)
{
	const struct survey *s = &w->s;
	struct profile *profile = w->profile;
	const struct slice *slice, *first = NULL;
	bool is_mixed = false;

	for_each_of(slice, s->model->slices, 1) {
		if (!is_sample(s, slice))
			continue;
		is_mixed |= first && first->name != slice->name;
		profile->least = first ? MIN(profile->least, slice->value) :
					 slice->value;
		first = first ?: slice;
	}
	if (is_mixed) {
		profile->unit = "samples";
		profile->least = 1;
	} else if (first && !g_str_has_suffix(model_text(s->model, first->name),
					      "-clock")) {
		profile->unit = model_text(s->model, first->name);
	}

	for_each_of(slice, s->model->slices, 1)
		if (is_sample(s, slice))
			weigh(w->tallies, slice->thread->process->name,
			      slice->lines, is_mixed ? 1 : slice->value);
}

struct profile *profile_make(const struct model *model,
			     const struct report_query *query,
			     enum weighing weighing)
{
	struct profile *profile = g_new(struct profile, 1);
	struct scales w = { .profile = profile, .tallies = tallies_new() };
	const struct stack_weight *each;

	survey_init(&w.s, model, query);
	*profile = (struct profile){ model,
				     weighing,
				     "nanoseconds",
				     .least = 1,
				     .duration = w.s.to - w.s.from,
				     .notes = g_ptr_array_new_with_free_func(
					     g_free) };
	if (weighing == WEIGH_SAMPLES)
		weigh_samples(&w);
	else if (weighing == WEIGH_WAITS)
		weigh_waits(&w);
	else
		weigh_heaps(&w);
	survey_clear(&w.s);

	profile->stacks = list_stacks(model, w.tallies, UINT_MAX);
	for_each_of(each, profile->stacks, 0) {
		accumulate(&profile->total, each->weight);
		profile->count += each->count;
	}
	if (weighing == WEIGH_HEAP && w.freed > profile->total)
		g_ptr_array_add(
			profile->notes,
			g_strdup_printf(
				"The heaps had %s more at their peak, which was freed; write peak in place of heap to see it.",
				format_size(w.freed).text));
	runtimes_advise(profile);
	return profile;
}

void profile_free(struct profile *profile)
{
	g_ptr_array_unref(profile->stacks);
	g_ptr_array_unref(profile->notes);
	g_free(profile);
}

GPtrArray *profile_fold(const struct profile *profile, unsigned int top)
{
	const struct names *all = profile->model->names;
	GHashTable *tallies = tallies_new();
	struct stack_weight *each;
	GPtrArray *list;

	for_each_of(each, profile->stacks, 0)
		weigh(tallies, names_find(all, each->program),
		      names_lines(all, each->stack)->callsite, each->weight)
			->count += each->count - 1;

	list = list_stacks(profile->model, tallies, top);
	for_each_of(each, list, 0)
		each->weight =
			each->weight / profile->least +
			(each->weight % profile->least > profile->least / 2);
	return list;
}

GPtrArray *report_stacks(const struct model *model,
			 const struct report_query *query,
			 enum weighing weighing)
{
	struct profile *profile = profile_make(model, query, weighing);
	GPtrArray *list = profile_fold(profile, query->top);

	profile_free(profile);
	return list;
}
