// SPDX-License-Identifier: GPL-2.0-only
/* Stacks, summed for each program. */

#include "analysis/report/survey.h"

enum weighing weighing_find(const char *name)
{
	static const char *const names[] = { "cpu", "off-cpu", "heap" };
	enum weighing weighing = 0;

	while (weighing < NR_WEIGHINGS &&
	       g_ascii_strcasecmp(name, names[weighing]))
		weighing++;
	return weighing;
}

static void weigh(GHashTable *tallies, const struct process *process,
		  uint32_t stack, int64_t weight)
{
	tally_add(tallies,
		  GSIZE_TO_POINTER((uint64_t)process->name << 32 | stack),
		  weight);
}

static void weigh_heap(const struct survey *s, GHashTable *tallies,
		       const struct track *track)
{
	const struct process *process = track->key.process;

	if (process->leader ? !is_wanted(s, process->leader) :
			      filter_is_set(&s->query->filter))
		return;

	for (unsigned int i = 0; i < track->changes->len; i++) {
		const struct heap_change *change =
			&g_array_index(track->changes, struct heap_change, i);

		if (change->time >= s->from && change->time <= s->to)
			weigh(tallies, process, change->stack,
			      (int64_t)(change->step.allocated -
					change->step.freed));
	}
}

static void weigh_all(const struct survey *s, GHashTable *tallies,
		      enum weighing weighing)
{
	const struct slice *slice;
	const struct track *track;

	if (weighing == WEIGH_HEAP) {
		for_each_of(track, s->model->tracks, 1)
			if (track->key.kind == KIND(native_memory_statistic))
				weigh_heap(s, tallies, track);
		return;
	}

	for_each_of(slice, s->model->slices, 1)
		if (slice->sort == (weighing == WEIGH_SAMPLES ? SLICE_SAMPLE :
								SLICE_WAIT) &&
		    slice_is_surveyed(s, slice))
			weigh(tallies, slice->thread->process, slice->stack,
			      weighing == WEIGH_SAMPLES ?
				      1 :
				      surveyed(s, slice->start,
					       slice_end(s->model, slice)));
}

GPtrArray *report_stacks(const struct model *model,
			 const struct report_query *query,
			 enum weighing weighing)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) ranked = NULL;
	GHashTable *tallies = tallies_new();
	const struct tally *tally;
	struct survey s;

	survey_init(&s, model, query);
	weigh_all(&s, tallies, weighing);
	survey_clear(&s);

	ranked = tallies_rank(tallies, query->top);
	for_each_of(tally, ranked, 0) {
		uint64_t key = GPOINTER_TO_SIZE(tally->key);

		if (tally->total > 0)
			ADD_ROW(list, struct stack_weight,
				model_text(model, key >> 32), (uint32_t)key,
				tally->total);
	}
	return list;
}
