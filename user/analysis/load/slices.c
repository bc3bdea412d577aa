// SPDX-License-Identifier: GPL-2.0-only
/* Slices: pairing their beginnings and ends, their arguments, and their strips. */

#include "analysis/load/loader.h"
#include "analysis/read/hash.h"

#define STRIPS_MAX 512

DEFINE_KEY(key, sizeof(struct open_key))

GHashTable *slices_open_new(void)
{
	return g_hash_table_new_full(hash_key, same_key, g_free, NULL);
}

static struct slice *keep(struct loader *l, const struct slice *draft)
{
	struct slice *slice = g_memdup2(draft, sizeof(*draft));

	slice->id = l->model->slices->len;
	g_ptr_array_add(l->model->slices, slice);
	return slice;
}

struct slice *slice_add(struct loader *l, const struct trace_event *event,
			struct track *track, enum slice_sort sort,
			const char *name)
{
	return keep(l, &(struct slice){
			       .start = event->time,
			       .end = event->time,
			       .track = track,
			       .thread = tracker_place(l->tracker, event->tid,
						       event->pid),
			       .name = names_id(l->names, name),
			       .stack = event->stack,
			       .cpu = (int16_t)event->cpu,
			       .sort = sort,
		       });
}

struct slice *slice_derive(struct loader *l, const struct slice *from,
			   struct track *track)
{
	struct slice *slice = keep(l, from);

	slice->track = track;
	slice->parent = from->id;
	slice->sort = SLICE_DERIVED;
	return slice;
}

struct slice *slice_find_open(struct loader *l, struct open_key key)
{
	return g_hash_table_lookup(l->open, &key);
}

struct slice *slice_open(struct loader *l, struct open_key key,
			 struct slice *slice)
{
	const struct slice *around = slice_find_open(l, key);

	slice->parent = around ? around->id : 0;
	slice->end = -1;
	g_hash_table_insert(l->open, g_memdup2(&key, sizeof(key)), slice);
	return slice;
}

struct slice *slice_close(struct loader *l, struct open_key key, int64_t time)
{
	struct slice *slice = slice_find_open(l, key), *around = slice;

	if (!slice)
		return NULL;

	slice->end = time;
	while (around && around->end != -1)
		around = around->parent ?
				 model_slice(l->model, around->parent) :
				 NULL;
	if (around)
		g_hash_table_insert(l->open, g_memdup2(&key, sizeof(key)),
				    around);
	else
		g_hash_table_remove(l->open, &key);
	return slice;
}

struct slice *slice_close_named(struct loader *l, struct open_key key,
				uint32_t name, int64_t time)
{
	struct slice *slice = slice_find_open(l, key);

	if (!slice || slice->name == name)
		return slice_close(l, key, time);

	for (int depth = 0; slice->parent && depth < STRIPS_MAX; depth++) {
		slice = model_slice(l->model, slice->parent);
		if (slice->name == name && slice->end == -1) {
			slice->end = time;
			return slice;
		}
	}
	return NULL;
}

/* It goes first, so it hides an earlier one with its key. */
void slice_set(struct loader *l, struct slice *slice, struct value value)
{
	struct slice_arg arg = {
		.key = names_id(l->names, value.key),
		.type = value.type,
		.next = slice->args,
		.bits = value.type == VALUE_TEXT ?
				names_id(l->names, value.text) :
				value.number,
	};

	slice->args = l->model->args->len;
	g_array_append_val(l->model->args, arg);
}

void slice_set_text(struct loader *l, struct slice *slice, const char *key,
		    const char *text)
{
	slice_set(l, slice, (struct value){ key, VALUE_TEXT, .text = text });
}

void slice_set_all(struct loader *l, struct slice *slice,
		   const struct trace_event *event)
{
	for (unsigned int i = event->values->len; slice && i--;)
		slice_set(l, slice,
			  g_array_index(event->values, struct value, i));
}

static bool is_free(const struct strip *strip, int64_t time)
{
	return !strip_last_data(strip) && strip->last <= time;
}

void slice_place(struct loader *l, struct track *track, struct slice *slice)
{
	bool by_code = track->key.kind == KIND(log_data) ||
		       track->key.kind == KIND(hi_sys_event_data);
	unsigned int level = by_code ? slice->code : 0;

	while (level < track->nr_strips &&
	       !is_free(&track->strips[level], slice->start))
		level++;
	if (level >= STRIPS_MAX) {
		l->unplaced++;
		return;
	}

	if (track == slice->track)
		slice->level = level;
	strip_add_span(track_strip(track, level), slice->start,
		       slice->end == -1 ? -1 : slice_end(l->model, slice),
		       slice->id);
}

void slice_bin(struct loader *l, struct track *track, const struct slice *slice,
	       double figure, bool is_peak)
{
	int64_t start =
		slice->start - (slice->start - l->model->facts.start) % BIN_NS;
	GArray *values = l->model->values;
	struct strip *bins;
	double *bin;

	bins = track->bins = track->bins ?: g_new0(struct strip, 1);
	if (!bins->rows || bins->last <= start) {
		strip_add_span(bins, start, start + BIN_NS, values->len);
		g_array_append_vals(values, (double[]){ 0, 0, slice->id }, 3);
	}

	bin = &g_array_index(values, double, bins->rows[bins->count - 2].data);
	bin[0] = is_peak ? MAX(bin[0], figure) : bin[0] + figure;
	bin[1]++;
}
