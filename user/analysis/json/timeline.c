// SPDX-License-Identifier: GPL-2.0-only
/* Rows, and the details of what was clicked, as JSON. */

#include "analysis/json/describe.h"

#define WRITTEN_MAX 20

json_t *describe_schema(void)
{
	json_t *kinds = json_pack("[n]");

	for (int kind = 1; kind <= ROW_KINDS; kind++) {
		json_t *names = json_pack("[n]");

		/* Every message numbers its fields from 1, without a gap. */
		for (unsigned int i = 0; row_field_name(kind, i); i++)
			json_array_append_new(
				names, json_string(row_field_name(kind, i)));
		json_array_append_new(kinds, names);
	}
	return kinds;
}

static void resolve_names(json_t *object, const struct model *model,
			  int64_t function, int64_t file)
{
	json_put_text(object, "name", model_text(model, function));
	json_put_text(object, "file", model_text(model, file));
}

static json_t *resolve(const struct row *row)
{
	const SphHiperfCallStackData *frame =
		&row->message.event.hiperf_call_stack_data;
	const SphCpuProfilerData *node = &row->message.event.cpu_profiler_data;
	const struct track_key *key = &row->track->key;
	const struct model *model = row->model;
	json_t *object = json_object();

	if (row->slice)
		return describe_slice(object, model, row->slice);
	if (key->form == FORM_RUNS)
		return describe_thread(object, model,
				       model_thread(model, row->data));
	if (key->form == FORM_STATES)
		return describe_state(describe_thread(object, model,
						      key->thread),
				      model, row->data);

	if (key->kind == KIND(hiperf_call_stack_data))
		resolve_names(object, model, frame->name, frame->file_id);
	else if (key->kind == KIND(cpu_profiler_data))
		resolve_names(object, model, node->name_id, node->url_id);
	else if (row->track->changes)
		json_put(object, "stack",
			 describe_stack(model->names, row->data));
	else
		json_put_text(object, "name", model_text(model, key->name));
	return key->process ? describe_process(object, model, key->process) :
			      object;
}

json_t *describe_row(const struct row *row)
{
	json_t *object = json_object();

	for (unsigned int i = 0; row_field_name(row->message.which_event, i);
	     i++) {
		struct value value = row_field(row, i);

		describe_value(object, &value);
	}
	json_put_number(object, "track", row->track->id);
	json_put(object, "resolved", resolve(row));
	return object;
}

static void put_place(json_t *object, const struct model *model,
		      const struct place *place)
{
	json_t *entry = json_put(object, "place", json_object());

	describe_time(entry, model, place->start, place->end);
	json_put_number(entry, "track", place->track->id);
	json_put_number(entry, "lane", place->level);
	if (track_process(place->track))
		json_put_number(entry, "ipid", track_process(place->track)->id);
	if (place->is_unfinished)
		json_put(object, "unfinished", json_true());
}

/* The bytes that the thread wrote to each file during its state. */
static void put_writes(json_t *object, const struct model *model,
		       const struct detail *detail)
{
	g_autoptr(json_t) files = json_object();

	for (unsigned int i = 0; i < model->writes->len; i++) {
		const struct file_write *write =
			&g_array_index(model->writes, struct file_write, i);
		g_autofree char *path = NULL;

		if (write->thread != detail->thread ||
		    write->time < detail->place.start ||
		    write->time > detail->place.end)
			continue;
		path = g_utf8_make_valid(model_text(model, *write->path), -1);
		if (!json_object_get(files, path) &&
		    json_object_size(files) >= WRITTEN_MAX)
			g_strlcpy(path, "", 1);
		json_put_number(files, path,
				(json_int_t)(json_integer_value(json_object_get(
						     files, path)) +
					     write->bytes));
	}
	if (json_object_size(files))
		json_object_set(object, "written_bytes", files);
}

static void put_state(json_t *object, const struct model *model,
		      const struct detail *detail)
{
	const struct thread *thread = detail->thread;
	const struct span *before = &detail->before;
	json_t *entry;

	describe_state(describe_thread(object, model, thread), model,
		       detail->state);
	json_put_text(object, "cmdline",
		      model_text(model, thread->process->cmdline));
	json_put_text(object, "cgroup", model_text(model, thread->cgroup));
	if (state_in(detail->state) == STATE_RUNNING)
		json_put_number(object, "cpu", state_detail(detail->state));
	if (detail->latency >= 0)
		json_put_number(object, "latency_ns", detail->latency);
	if (detail->is_woken_by_irq)
		json_put(object, "woken_by_interrupt", json_true());
	if (detail->waker) {
		entry = json_put(object, "waker", json_object());
		describe_thread(entry, model, detail->waker);
		if (detail->waking.track)
			put_place(entry, model, &detail->waking);
	}
	if (before->data) {
		entry = json_put(object, "before", json_object());
		describe_state(entry, model, before->data);
		describe_time(entry, model, before->start, before->end);
	}
	put_writes(object, model, detail);
	if (detail->file)
		json_put_text(object, "file", detail->file);
	if (detail->stack)
		json_put(object, "stack",
			 describe_stack(model->names, detail->stack));
}

json_t *describe_detail(const struct model *model, struct detail detail)
{
	json_t *object;

	if (!detail.place.track)
		return NULL;

	object = detail.value ? describe_track(model, detail.place.track) :
				json_object();
	if (detail.value)
		json_put(object, "value", json_real(*detail.value));
	else if (detail.is_gap)
		json_object_update_new(
			object, json_pack("{sb si sI}", "gap", true, "cpu",
					  detail.place.track->key.cpu, "lost",
					  (json_int_t)detail.lost));
	else if (detail.slice)
		describe_slice(object, model, detail.slice);
	else if (detail.thread)
		put_state(object, model, &detail);
	if (detail.slice && detail.slice->sort == SLICE_ASYNC)
		json_put(object, "async", json_true());
	put_place(object, model, &detail.place);
	return object;
}

json_t *describe_hit(const struct model *model, const struct hit *hit)
{
	struct detail detail = hit_inspect(model, hit);
	json_t *object = json_object();

	json_put_text(object, "kind", hit_kind_name(hit->kind));
	json_put_text(object, "name", model_text(model, hit->name));
	json_put_number(object, "count", hit->count);
	if (hit->kind == HIT_THREAD)
		describe_thread(object, model, hit->owner);
	else if (hit->kind <= HIT_COMMAND)
		describe_process(object, model, hit->owner);
	else if (hit->owner && track_process(hit->owner))
		describe_process(object, model, track_process(hit->owner));
	if (detail.place.track)
		put_place(object, model, &detail.place);
	return object;
}
