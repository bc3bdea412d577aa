// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/inspect.h"
#include "wire/vocabulary.h"

static const struct track *track_of_thread(const struct model *model,
					   struct thread *thread, uint16_t kind,
					   enum track_form form,
					   const char *name)
{
	return g_hash_table_lookup(
		model->tracks_by_key,
		&(struct track_key){ kind, form, -1,
				     names_find(model->names, name),
				     .thread = thread });
}

static const struct track *states_of(const struct model *model,
				     struct thread *thread)
{
	return track_of_thread(model, thread, KIND(process_thread_data),
			       FORM_STATES, "state");
}

static int64_t time_on(const struct track *track)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < track->nr_layers; i++)
		layer_for_each(walk, &track->layers[i], 0, INT64_MAX)
			sum += walk.span.end - walk.span.start;
	return (int64_t)sum;
}

json_t *inspect_processes(const struct model *model)
{
	g_autofree json_t **entries = g_new0(json_t *, model->processes->len);
	json_t *list = json_array();
	const struct track *track;

	for_each_of(track, model->tracks, 1) {
		const struct process *process = track_process(track);

		if (!process || !track_has_rows(track))
			continue;
		if (!entries[process->id]) {
			entries[process->id] =
				describe_process(json_object(), model, process);
			json_array_append_new(list, entries[process->id]);
		}
		if (track->key.kind == KIND(process_data)) {
			json_put_number(entries[process->id], "runs",
					track->id);
			json_put_number(entries[process->id], "running_ns",
					time_on(track));
		}
	}
	return list;
}

json_t *inspect_threads(const struct model *model)
{
	json_t *list = json_array();
	struct thread *thread;

	for_each_of(thread, model->threads, 0) {
		const struct track *states = states_of(model, thread);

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

static json_t *place_of(const struct model *model, const struct track *track,
			uint32_t level, int64_t start, int64_t end)
{
	json_t *place = describe_time(json_object(), model, start, end);

	json_put_number(place, "track", track->id);
	json_put_number(place, "lane", level);
	if (track_process(track))
		json_put_number(place, "ipid", track_process(track)->id);
	return place;
}

static json_t *slice_on(const struct model *model, const struct track *track,
			uint32_t level, const struct slice *slice)
{
	json_t *detail = describe_slice(json_object(), model, slice);

	json_put(detail, "place",
		 place_of(model, track, level, slice->start,
			  slice_end(model, slice)));
	if (slice->end < 0)
		json_put(detail, "unfinished", json_true());
	return detail;
}

json_t *inspect_slice(const struct model *model, const struct slice *slice)
{
	return slice_on(model, slice->track, slice->level, slice);
}

static const struct slice *slice_at(const struct model *model,
				    struct thread *thread, const char *name,
				    int64_t time)
{
	const struct track *track = track_of_thread(
		model, thread, KIND(process_func_data), FORM_SLICES, name);

	return track && track->nr_layers ?
		       model_slice(model, layer_at(track->layers, time).data) :
		       NULL;
}

/* Of a wait: its file, and where in the program it was. */
static void add_context(json_t *detail, const struct model *model,
			struct thread *thread, const struct span *wait)
{
	int64_t middle = wait->start + (wait->end - wait->start) / 2;
	const struct slice *fsync =
		slice_at(model, thread, TRACK_NAME_FSYNC, middle);
	const struct slice *off_cpu =
		slice_at(model, thread, TRACK_NAME_OFF_CPU, middle);

	if (fsync)
		json_put_text(detail, "file",
			      slice_text(model, fsync, ARG_PATH));
	if (off_cpu && off_cpu->stack)
		json_put(detail, "stack",
			 describe_stack(model->names, off_cpu->stack));
}

static void add_waker(json_t *detail, const struct model *model,
		      const struct span *woken)
{
	uint32_t id = state_in(woken->data) == STATE_RUNNABLE ?
			      state_detail(woken->data) :
			      0;
	const struct track *states;
	json_t *waker;

	if (id == WOKEN_BY_IRQ)
		json_put(detail, "woken_by_interrupt", json_true());
	if (!id || id == WOKEN_BY_IRQ)
		return;

	waker = json_put(detail, "waker",
			 describe_thread(json_object(), model,
					 model_thread(model, id)));
	states = states_of(model, model_thread(model, id));
	if (states)
		json_put(waker, "place",
			 place_of(model, states, 0, woken->start,
				  woken->start));
}

/* A wait, its waking and the run that follows all tell the same story. */
static json_t *inspect_state(const struct model *model, struct thread *thread,
			     struct span span)
{
	json_t *detail =
		describe_state(describe_thread(json_object(), model, thread),
			       model, span.data);
	enum thread_state state = state_in(span.data);
	struct span woken =
		layer_span(thread->states, span.row + (state > STATE_RUNNABLE) -
						   (state == STATE_RUNNING));
	struct span wait = state > STATE_RUNNABLE ?
				   span :
				   layer_span(thread->states, woken.row - 1);
	json_t *before;

	json_put_text(detail, "cmdline",
		      model_text(model, thread->process->cmdline));
	json_put_text(detail, "cgroup", model_text(model, thread->cgroup));
	if (state == STATE_RUNNING)
		json_put_number(detail, "cpu", state_detail(span.data));
	if (state == STATE_RUNNING && state_wants_cpu(state_in(woken.data)))
		json_put_number(detail, "latency_ns", woken.end - woken.start);
	add_waker(detail, model, &woken);

	if (state <= STATE_RUNNABLE && state_in(wait.data) >= STATE_SLEEPING) {
		before = json_put(detail, "before",
				  describe_state(json_object(), model,
						 wait.data));
		describe_time(before, model, wait.start, wait.end);
	}
	if (state_in(wait.data) >= STATE_SLEEPING)
		add_context(detail, model, thread, &wait);
	return detail;
}

/* One that lasts no time is followed by a gap that starts when it does. */
static struct span span_at(const struct layer *layer, int64_t time)
{
	struct span span = layer_at(layer, time),
		    before = layer_span(layer, span.row - 1);

	return !span.data && span.row != NO_ROW && before.start == time ?
		       before :
		       span;
}

static json_t *inspect_span(const struct model *model,
			    const struct track *track,
			    const struct layer *layer, struct span span)
{
	struct thread *thread = track->key.thread;
	json_t *detail;

	if (track->key.form == FORM_SLICES)
		return slice_on(model, track, layer->level,
				model_slice(model, span.data));

	if (track->key.form >= FORM_COUNTER) {
		detail = describe_track(model, track);
		json_put(detail, "value",
			 json_real(*model_values(model, span.data)));
	} else if (thread) {
		detail = inspect_state(model, thread, span);
	} else {
		thread = model_thread(model,
				      track->key.form == FORM_RUNS ?
					      span.data :
					      span_at(model->runs[layer->level],
						      span.start)
						      .data);
		detail = thread->states ? inspect_state(model, thread,
							layer_at(thread->states,
								 span.start)) :
					  json_object();
	}

	json_put(detail, "place",
		 place_of(model, track, layer->level, span.start, span.end));
	if (span_is_unfinished(layer, &span))
		json_put(detail, "unfinished", json_true());
	return detail;
}

/* Not every kind of row says its layer, so the others are tried after @level. */
json_t *inspect_at(const struct model *model, const struct track *track,
		   uint32_t level, int64_t time)
{
	for (int is_other = 0; is_other < 2; is_other++) {
		for (unsigned int i = 0; i < track->nr_layers; i++) {
			const struct layer *layer = &track->layers[i];
			struct span span = span_at(layer, time);

			if (span.data && span.end >= time &&
			    (is_other ? span.start == time :
					layer->level == level))
				return inspect_span(model, track, layer, span);
		}
	}
	return NULL;
}

json_t *inspect_search(const struct model *model, const char *text,
		       size_t index)
{
	g_autofree bool *matches = g_new0(bool, model->names->texts->len);
	json_t *result = json_object();
	const struct slice *slice;
	size_t count = 0;

	for (uint32_t name = 1; *text && name < model->names->texts->len;
	     name++)
		matches[name] = strcasestr(model_text(model, name), text);
	for_each_of(slice, model->slices, 1)
		if (matches[slice->name] && slice->track &&
		    slice->sort != SLICE_DERIVED && count++ == index)
			json_put(result, "match", inspect_slice(model, slice));
	json_put_number(result, "count", (json_int_t)count);
	return result;
}
