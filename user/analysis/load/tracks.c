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

struct track *track_counter(struct loader *l, struct track_key key,
			    const char *name, const char *group,
			    const char *unit)
{
	struct track *track;

	key.cpu = -1;
	key.form = key.form ?: FORM_COUNTER;
	key.name = names_id(l->names, name);
	key.group = names_id(l->names, group);
	track = track_get(l, key);
	track->unit = names_id(l->names, unit);
	return track;
}

struct track *cpu_counter(struct loader *l, const struct trace_event *event,
			  uint16_t kind, const char *name, const char *unit)
{
	struct track *track = track_of_cpu(l, kind, FORM_COUNTER,
					   event_number(event, "cpu_id"), name);

	track->unit = names_id(l->names, unit);
	return track;
}

/* Adding a strip moves the others in memory. */
struct track *thread_track(struct loader *l, const struct trace_event *event,
			   const char *name)
{
	return TRACK(l, process_func_data, name,
		     .thread = tracker_thread(l->tracker, event->tid));
}

struct strip *track_strip(struct track *track, unsigned int index)
{
	if (index >= track->nr_strips)
		track->strips = g_renew(struct strip, track->strips, index + 1);
	for (; track->nr_strips <= index; track->nr_strips++)
		track->strips[track->nr_strips] =
			(struct strip){ .level = track->nr_strips };
	return &track->strips[index];
}

/* Of two values at one time, the later stands. */
struct strip *track_add_states(struct loader *l, struct thread *thread)
{
	thread->states =
		track_strip(TRACK(l, process_thread_data, "state",
				  .form = FORM_STATES, .thread = thread),
			    0);
	return thread->states;
}

void track_count(struct loader *l, struct track *track, int64_t time,
		 double value)
{
	struct strip *strip = track_strip(track, 0);
	const struct model *model = l->model;
	GArray *values = model->values;
	const struct period *gap = NULL;

	/* The last poll comes just after the trace's end. */
	time = MIN(time, MAX(model->facts.end, strip->last));
	if (strip->count && track->key.cpu >= 0 &&
	    track->key.cpu < (int)model->facts.cpus)
		gap = periods_find(model->coverage.cpus[track->key.cpu].gaps,
				   strip->last, time);
	/* A value that was read in a gap came from a poll, which the gap does not hide. */
	if (gap && gap->start >= strip->last)
		strip_add(strip, gap->start, 0);

	if (strip->count && strip->last == time)
		strip->rows[strip->count - 1].data = values->len;
	else
		strip_add(strip, time, values->len);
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
	for (unsigned int i = 0; i < track->nr_strips; i++) {
		strip_close(&track->strips[i], model->facts.end);
		for (unsigned int slot = 0; slot < track->nr_measures; slot++)
			strip_index(&track->strips[i], slot,
				    &track->measures[slot]);
	}
	if (track->bins)
		strip_index(
			track->bins, 0,
			&(struct measure){ .values = model_values(model, 0) });
}
