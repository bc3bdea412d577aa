// SPDX-License-Identifier: GPL-2.0-only
/* Making tracks, counting on them, and indexing them. */

#include "analysis/load/loader.h"

struct track *track_get(struct loader *l, struct track_key key)
{
	struct track *track =
		g_hash_table_lookup(l->model->tracks_by_key, &key);

	if (!track) {
		track = g_new0(struct track, 1);
		track->key = key;
		track->id = l->model->tracks->len;
		g_ptr_array_add(l->model->tracks, track);
		g_hash_table_add(l->model->tracks_by_key, track);
	}
	return track;
}

struct track *track_of_cpu(struct loader *l, uint16_t kind,
			   enum track_form form, uint64_t cpu, const char *name)
{
	return track_get(
		l, (struct track_key){ .kind = kind,
				       .form = form,
				       .cpu = MIN(cpu, CPUS_MAX),
				       .name = names_id(l->names, name) });
}

/* Adding one moves the others. */
struct layer *track_layer(struct track *track, unsigned int index)
{
	if (index >= track->nr_layers)
		track->layers = g_renew(struct layer, track->layers, index + 1);
	for (; track->nr_layers <= index; track->nr_layers++)
		track->layers[track->nr_layers] =
			(struct layer){ .level = track->nr_layers };
	return &track->layers[index];
}

/* Of two values at one time, the later stands. */
void track_count(struct loader *l, struct track *track, int64_t time,
		 double value)
{
	struct layer *layer = track_layer(track, 0);
	GArray *values = l->model->values;

	if (layer->count && layer->last == time)
		layer->rows[layer->count - 1].data = values->len;
	else
		layer_add(layer, time, values->len);
	g_array_append_val(values, value);
	track->least = MIN(track->least, value);
	track->most = MAX(track->most, value);
}

void track_count_pair(struct loader *l, struct track *track, int64_t time,
		      double first, double second)
{
	track_count(l, track, time, first);
	g_array_append_val(l->model->values, second);
}

void track_count_rate(struct loader *l, struct track *track, int64_t time,
		      double total)
{
	double gap = (double)(time + 1 - track->total_time);

	if (track->total_time && gap > 0)
		track_count_pair(l, track, time,
				 MAX(total - track->total, 0) * 1e9 / gap, gap);
	track->total = total;
	track->total_time = time + 1;
}

/* The first ranks by length. A counter's second ranks by value. */
static void choose_measures(const struct model *model, struct track *track)
{
	struct measure *measures = track->measures;

	track->nr_measures = 2;
	switch (track->key.form) {
	case FORM_STATES:
		measures[0] = (struct measure){ STATE_MASK, STATE_RUNNING,
						false, NULL };
		measures[1] = (struct measure){ STATE_MASK, STATE_RUNNING, true,
						NULL };
		break;
	case FORM_RATE:
		measures[0].values = model_values(model, 1);
		measures[1].values = model_values(model, 0);
		break;
	case FORM_COUNTER:
		measures[1].values = model_values(model, 0);
		break;
	default:
		track->nr_measures = 1;
	}
}

void track_finish(struct model *model, struct track *track)
{
	choose_measures(model, track);
	for (unsigned int i = 0; i < track->nr_layers; i++) {
		layer_close(&track->layers[i], model->facts.end);
		for (unsigned int slot = 0; slot < track->nr_measures; slot++)
			layer_index(&track->layers[i], slot,
				    &track->measures[slot]);
	}
	if (track->bins)
		layer_index(
			track->bins, 0,
			&(struct measure){ .values = model_values(model, 0) });
}
