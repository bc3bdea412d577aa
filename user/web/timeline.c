// SPDX-License-Identifier: GPL-2.0-only
/* The routes that the rows are drawn from. The work of each is bounded by the screen. */

#include "web/call.h"

static const struct track *track_of(struct call *c)
{
	const struct track *track = call_entry(c, "track", c->model->tracks);

	if (!track)
		call_refuse(c, "a track is needed");
	return track;
}

static json_t *tracks_of(const struct model *model,
			 const struct process *process)
{
	json_t *list = json_array();
	const struct track *track;

	for_each_of(track, model->tracks, 1)
		if (track_process(track) == process && track_has_rows(track))
			json_array_append_new(list,
					      describe_track(model, track));
	return list;
}

static json_t *processes_of(const struct model *model)
{
	g_autoptr(GPtrArray) summaries = inspect_processes(model);
	const struct process_summary *each;
	json_t *list = json_array();

	for_each_of(each, summaries, 0) {
		json_t *entry =
			describe_process(json_object(), model, each->process);

		if (each->runs) {
			json_put_number(entry, "runs", each->runs->id);
			json_put_number(entry, "running_ns", each->running);
		}
		json_array_append_new(list, entry);
	}
	return list;
}

/* For each id: the name, the tid, the process's id, and the track of states or 0. */
static json_t *threads_of(const struct model *model)
{
	json_t *list = json_array();
	struct thread *thread;

	for_each_of(thread, model->threads, 0) {
		const struct track *states = inspect_states(model, thread);

		json_array_append_new(
			list,
			json_pack("[oIII]",
				  json_text(model_text(model, thread->name)),
				  (json_int_t)thread->tid,
				  (json_int_t)thread->process->id,
				  (json_int_t)(states ? states->id : 0)));
	}
	return list;
}

/* Each is a CPU, a start and a duration. */
static json_t *gaps_of(const struct model *model)
{
	int64_t start = model->facts.start, end = model->facts.end;
	json_t *list = json_array();

	for (unsigned int cpu = 0; cpu < model->facts.cpus; cpu++)
		periods_for_each(gap, model->coverage.cpus[cpu].gaps, start,
				 end)
			json_array_append_new(
				list,
				json_pack("[iII]", cpu,
					  (json_int_t)MAX(gap->start - start,
							  0),
					  (json_int_t)overlap(gap->start,
							      gap->end, start,
							      end)));
	return list;
}

/* By the name of each weighing, whether there is a profile of that kind. */
static json_t *profiles_of(const struct model *model)
{
	bool has[NR_WEIGHINGS] = {};
	json_t *profiles = json_object();
	const struct track *track;
	const struct slice *slice;

	for_each_of(slice, model->slices, 1) {
		has[WEIGH_SAMPLES] |= slice->sort == SLICE_SAMPLE;
		has[WEIGH_WAITS] |= slice->sort == SLICE_WAIT;
	}
	for_each_of(track, model->tracks, 1)
		if (track->changes)
			has[WEIGH_HEAP] = has[WEIGH_PEAK] = true;
	for (int i = 0; i < NR_WEIGHINGS; i++)
		json_put(profiles, weighing_name(i), json_boolean(has[i]));
	return profiles;
}

json_t *answer_trace(struct call *c)
{
	const struct model *model = c->model;
	json_t *trace = describe_time(json_object(), model, model->facts.start,
				      model->facts.end);
	g_autofree char *file = g_path_get_basename(c->site->path);

	json_put_text(trace, "file", file);
	if (c->site->old)
		json_put_text(trace, "old_file", c->site->old_path);
	json_put_number(trace, "events", (json_int_t)model->facts.events);
	json_put(trace, "profiles", profiles_of(model));
	json_put(trace, "schema", describe_schema());
	json_put(trace, "tracks", tracks_of(model, NULL));
	json_put(trace, "processes", processes_of(model));
	json_put(trace, "threads", threads_of(model));
	json_put(trace, "gaps", gaps_of(model));
	json_put(trace, "trigger",
		 model->trigger ?
			 describe_detail(model,
					 inspect_slice(model, model->trigger)) :
			 json_null());
	return trace;
}

json_t *answer_tracks(struct call *c)
{
	const GPtrArray *processes = c->model->processes;

	return tracks_of(c->model,
			 processes->pdata[call_number(c, "ipid", 0,
						      processes->len - 1, 0)]);
}

json_t *answer_names(struct call *c)
{
	g_auto(GStrv) ids = g_strsplit(call_text(c, "ids"), ",", -1);
	json_t *names = json_array();
	uint64_t id;

	for (char **text = ids; *text; text++)
		json_array_append_new(
			names,
			g_ascii_string_to_unsigned(
				*text, 10, 0, c->model->slices->len - 1, &id,
				NULL) && id ?
				json_text(model_text(
					c->model,
					model_slice(c->model, id)->name)) :
				json_null());
	return names;
}

GBytes *answer_rows(struct call *c)
{
	struct report_query window = call_window(c, 0);
	struct row_query query = { window.start, window.end,
				   call_number(c, "width", 1, WIDTH_MAX,
					       WIDTH_DEFAULT),
				   call_number(c, "drawn", 0, 1, 0) };
	const struct track *track = track_of(c);
	GByteArray *batch = g_byte_array_new();

	if (!c->error)
		rows_of_track(c->model, track, &query, row_append, batch);
	return g_byte_array_free_to_bytes(batch);
}

json_t *answer_waits(struct call *c)
{
	g_autoptr(GArray) times = call_numbers(c, "times", TIME_MAX);
	const struct track *track = track_of(c);
	json_t *waits = json_array(), *wait;

	for (unsigned int i = 0; track && i < times->len; i++) {
		struct detail detail =
			inspect_at(c->model, track, 0,
				   c->model->facts.start +
					   g_array_index(times, int64_t, i));

		wait = describe_state(json_object(), c->model, detail.state);
		if (detail.file)
			json_put_text(wait, "file", detail.file);
		json_array_append_new(waits, wait);
	}
	return waits;
}

json_t *answer_detail(struct call *c)
{
	const struct track *track = track_of(c);
	int64_t time =
		c->model->facts.start + call_number(c, "time", 0, TIME_MAX, 0);
	uint32_t level = call_number(c, "lane", 0, INT32_MAX, 0);

	return track ? describe_detail(c->model, inspect_at(c->model, track,
							    level, time)) :
		       NULL;
}
