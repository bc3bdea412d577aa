// SPDX-License-Identifier: GPL-2.0-only
/* The tracks of profiles. */

#include "analysis/load/loader.h"
#include "analysis/read/hash.h"
#include "wire/vocabulary.h"

/*
 * With a generation, the totals that a sequence last gave for one of its ids.
 * With none, a stack's totals over the whole trace.
 */
struct heap_total {
	const struct track *heap;
	uint64_t generation;
	int64_t stack;
	struct heap_usage usage;
};

DEFINE_KEY(total, offsetof(struct heap_total, usage))

GHashTable *stacks_totals_new(void)
{
	return g_hash_table_new_full(hash_total, same_total, g_free, NULL);
}

static struct heap_usage *usage_of(struct loader *l, const struct track *heap,
				   uint64_t generation, int64_t stack)
{
	struct heap_total key = { heap, generation, stack, {} };
	struct heap_total *total = g_hash_table_lookup(l->heap_totals, &key);

	if (!total) {
		total = g_memdup2(&key, sizeof(key));
		g_hash_table_add(l->heap_totals, total);
	}
	return &total->usage;
}

static uint64_t step(uint64_t *last, uint64_t *total, uint64_t now)
{
	uint64_t growth = now - MIN(*last, now);

	*last = now;
	*total += growth;
	return growth;
}

static void add_change(struct loader *l, struct process *process,
		       const struct heap_change *change)
{
	struct track *totals = TRACK(l, native_memory_statistic, "heap totals",
				     .form = FORM_TABLE, .process = process);

	if (!totals->changes) {
		totals->changes = g_array_new(FALSE, FALSE, sizeof(*change));
		TRACK(l, native_memory_normal, "heap changes",
		      .form = FORM_TABLE, .process = process)
			->changes = g_array_ref(totals->changes);
	}
	g_array_append_vals(totals->changes, change, 1);
}

void stacks_follow_heap(struct loader *l, const struct trace_event *event)
{
	struct process *process = tracker_process(l->tracker, event->pid);
	const char *name = event_text(event, "heap");
	struct track *heap = TRACK(l, tracker_data, name, .form = FORM_COUNTER,
				   .process = process);
	struct heap_usage *last =
		usage_of(l, heap, event->generation, event->cookie);
	struct heap_usage *total = usage_of(l, heap, 0, event->stack);
	struct heap_change change = {
		.time = event->time,
		.stack = event->stack,
		.lines = event->lines,
		.heap = heap->key.name,
		.is_mapping = !strcmp(name, HEAP_NAME_MMAP),
		.step = { step(&last->allocated, &total->allocated,
			       event_number(event, "allocated")),
			  step(&last->freed, &total->freed,
			       event_number(event, "freed")),
			  step(&last->allocations, &total->allocations,
			       event_number(event, "allocations")),
			  step(&last->frees, &total->frees,
			       event_number(event, "frees")) },
	};

	change.total = *total;
	add_change(l, process, &change);
	heap->unit = names_id(l->names, "bytes");
	heap->total +=
		(double)change.step.allocated - (double)change.step.freed;
	track_count(l, heap, event->time, heap->total);
}

void stacks_follow_sample(struct loader *l, const struct trace_event *event)
{
	struct slice *sample;

	if (!event->tid)
		return;
	sample = slice_add(l, event, NULL, SLICE_SAMPLE,
			   event_text(event, "timebase"));
	sample->value = event_number(event, "weight");
	sample->lines = event->lines;
}

void stacks_finish_sample(struct loader *l, struct slice *sample)
{
	struct track *tracks[] = {
		TRACK(l, hiperf_data, "samples"),
		sample->cpu < 0 ?
			NULL :
			track_of_cpu(l, KIND(hiperf_data), FORM_SLICES,
				     sample->cpu, "samples"),
		TRACK(l, hiperf_data, "samples",
		      .process = sample->thread->process),
		TRACK(l, hiperf_data, "samples", .thread = sample->thread),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(tracks); i++) {
		if (!tracks[i])
			continue;
		slice_place(l, tracks[i], sample);
		slice_bin(l, tracks[i], sample, (double)sample->value, false);
	}
	if (!sample->stack)
		return;

	strip_add_span(
		track_strip(TRACK(l, hiperf_call_chart_data, "call chart"),
			    MAX(sample->cpu, 0)),
		sample->start, sample->end, sample->id);
	TRACK(l, cpu_profiler_data, "nodes", .form = FORM_TABLE);
	slice_place(l, TRACK(l, cpu_profiler_data, "samples"), sample);
}

void stacks_finish(struct loader *l)
{
	if (l->names->callsites->len > 1)
		TRACK(l, hiperf_call_stack_data, "call stacks",
		      .form = FORM_TABLE);
}
