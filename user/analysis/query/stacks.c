// SPDX-License-Identifier: GPL-2.0-only
/* The tables of profiles. A frame is a function of a file, at whatever address. */

#include "analysis/query/table.h"
#include "analysis/read/hash.h"

static uint32_t count_callsites(struct source *s)
{
	return s->model->names->callsites->len;
}

static const uint32_t *frames_of(struct source *s)
{
	g_autoptr(GHashTable) firsts = NULL;

	if (s->frames)
		return s->frames;
	firsts = g_hash_table_new(hash_pointer, NULL);
	s->frames = g_new0(uint32_t, count_callsites(s));
	for (uint32_t id = 1; id < count_callsites(s); id++) {
		const struct callsite *site =
			names_callsite(s->model->names, id);
		void *key = GSIZE_TO_POINTER((uint64_t)site->file << 32 |
					     site->function);

		s->frames[id] =
			GPOINTER_TO_UINT(g_hash_table_lookup(firsts, key)) ?:
									     id;
		g_hash_table_insert(firsts, key,
				    GUINT_TO_POINTER(s->frames[id]));
	}
	return s->frames;
}

static enum row_search find_callsite(struct cursor *c)
{
	return only_row(c, c->part);
}

static void fill_callsite(struct cursor *c)
{
	const struct callsite *site = names_callsite(c->model->names, c->part);

	FILL(c, NUMBER(c->part), NUMBER(site->depth),
	     NUMBER_IF(site->parent, site->parent),
	     NUMBER(frames_of(c->source)[c->part]));
}

static enum row_search find_frame(struct cursor *c)
{
	return only_row(c, c->part && frames_of(c->source)[c->part] == c->part);
}

static void fill_frame(struct cursor *c)
{
	const struct callsite *site = names_callsite(c->model->names, c->part);

	FILL(c, NUMBER(c->part), NAME(c, site->function), NUMBER(site->file),
	     NAME(c, site->file));
}

static uint32_t count_samples(struct source *s)
{
	return s->model->slices->len;
}

static enum row_search find_sample(struct cursor *c)
{
	return only_row(c, c->part && model_slice(c->model, c->part)->sort ==
					      SLICE_SAMPLE);
}

static void fill_sample(struct cursor *c)
{
	const struct slice *sample = model_slice(c->model, c->part);
	const struct lines *at = names_lines(c->model->names, sample->lines);

	FILL(c, ID(c, sample->id), NUMBER(sample->start),
	     ID(c, sample->thread->id),
	     NUMBER_IF(sample->cpu >= 0, sample->cpu),
	     NUMBER_IF(sample->stack, sample->stack), NUMBER(sample->value),
	     NAME(c, at->source), NUMBER_IF(at->line, at->line));
}

static uint32_t count_heaps(struct source *s)
{
	return s->model->tracks->len;
}

/* A change is two rows: what it allocated, and what it freed. */
static const struct heap_change *change_at(const struct cursor *c)
{
	const struct track *track = c->model->tracks->pdata[c->part];

	return c->part && track->key.kind == KIND(native_memory_statistic) &&
			       c->row / 2 < track->changes->len ?
		       &g_array_index(track->changes, struct heap_change,
				      c->row / 2) :
		       NULL;
}

static enum row_search find_allocation(struct cursor *c)
{
	const struct heap_change *change = change_at(c);

	if (!change)
		return ROW_PAST_END;
	return (c->row % 2 ? change->step.freed : change->step.allocated) ?
		       ROW_FOUND :
		       ROW_SKIPPED;
}

static void fill_allocation(struct cursor *c)
{
	const struct track *track = c->model->tracks->pdata[c->part];
	const struct heap_change *change = change_at(c);
	const struct heap_usage *step = &change->step;

	FILL(c, NUMBER(cursor_id(c)), NUMBER(change->time),
	     ID(c, track->key.process->id), NAME(c, change->heap),
	     NUMBER(change->stack),
	     NUMBER((int64_t)(c->row % 2 ? -step->frees : step->allocations)),
	     NUMBER((int64_t)(c->row % 2 ? -step->freed : step->allocated)));
}

/* clang-format off */
const struct table stack_tables[] = {
	{ "stack_profile_callsite", "id, depth, parent_id, frame_id",
	  "id", count_callsites, NULL, find_callsite, fill_callsite, .is_shared = true },
	{ "stack_profile_frame", "id, name, mapping, mapping_name",
	  "id", count_callsites, NULL, find_frame, fill_frame, .is_shared = true },
	{ "perf_sample", "id, ts, utid, cpu, callsite_id, weight, source_file, line_number",
	  "id", count_samples, NULL, find_sample, .fill = fill_sample },
	{ "heap_profile_allocation", "id, ts, upid, heap_name, callsite_id, count, size",
	  "", count_heaps, NULL, find_allocation, .fill = fill_allocation },
	{}
};
/* clang-format on */
