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

const struct track *inspect_states(const struct model *model,
				   struct thread *thread)
{
	return track_of_thread(model, thread, KIND(process_thread_data),
			       FORM_STATES, "state");
}

static int64_t time_on(const struct track *track)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < track->nr_strips; i++)
		strip_for_each(walk, &track->strips[i], 0, INT64_MAX)
			sum += walk.span.end - walk.span.start;
	return (int64_t)sum;
}

GPtrArray *inspect_processes(const struct model *model)
{
	g_autofree struct process_summary **by_id =
		g_new0(struct process_summary *, model->processes->len);
	GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
	const struct track *track;

	for_each_of(track, model->tracks, 1) {
		const struct process *process = track_process(track);

		if (!process || !track_has_rows(track))
			continue;
		if (!by_id[process->id]) {
			by_id[process->id] = g_new0(struct process_summary, 1);
			by_id[process->id]->process = process;
			g_ptr_array_add(list, by_id[process->id]);
		}
		if (track->key.kind == KIND(process_data))
			*by_id[process->id] =
				(struct process_summary){ process, track,
							  time_on(track) };
	}
	return list;
}

struct detail inspect_slice(const struct model *model,
			    const struct slice *slice)
{
	return (struct detail){ { slice->track, slice->level, slice->start,
				  slice_end(model, slice), slice->end < 0 },
				.slice = slice };
}

static const struct slice *slice_at(const struct model *model,
				    struct thread *thread, const char *name,
				    int64_t time)
{
	const struct track *track = track_of_thread(
		model, thread, KIND(process_func_data), FORM_SLICES, name);

	return track && track->nr_strips ?
		       model_slice(model, strip_at(track->strips, time).data) :
		       NULL;
}

/* Finds the file that a wait was for, and where in the program it was. */
static void add_context(struct detail *detail, const struct model *model,
			const struct span *wait)
{
	int64_t middle = wait->start + (wait->end - wait->start) / 2;
	const struct slice *fsync =
		slice_at(model, detail->thread, TRACK_NAME_FSYNC, middle);
	const struct slice *off_cpu =
		slice_at(model, detail->thread, TRACK_NAME_OFF_CPU, middle);

	detail->file = fsync ? slice_text(model, fsync, ARG_PATH) : NULL;
	detail->stack = off_cpu ? off_cpu->stack : 0;
}

static void add_waker(struct detail *detail, const struct model *model,
		      const struct span *woken)
{
	uint32_t id = state_in(woken->data) == STATE_RUNNABLE ?
			      state_detail(woken->data) :
			      0;

	detail->is_woken_by_irq = id == WOKEN_BY_IRQ;
	if (!id || id == WOKEN_BY_IRQ)
		return;
	detail->waker = model_thread(model, id);
	detail->waking = (struct place){ inspect_states(model, detail->waker),
					 0, woken->start, woken->start, false };
}

/* A wait, its waking and the run that follows all show the same waker and context. */
static void add_state(struct detail *detail, const struct model *model,
		      struct thread *thread, struct span span)
{
	enum thread_state state = state_in(span.data);
	struct span woken =
		strip_span(thread->states, span.row + (state > STATE_RUNNABLE) -
						   (state == STATE_RUNNING));
	struct span wait = state > STATE_RUNNABLE ?
				   span :
				   strip_span(thread->states, woken.row - 1);

	detail->thread = thread;
	detail->state = span.data;
	detail->latency = -1;
	if (state == STATE_UNKNOWN)
		return;
	if (state == STATE_RUNNING && state_wants_cpu(state_in(woken.data)))
		detail->latency = woken.end - woken.start;
	add_waker(detail, model, &woken);

	if (state_in(wait.data) < STATE_SLEEPING)
		return;
	if (state <= STATE_RUNNABLE)
		detail->before = wait;
	add_context(detail, model, &wait);
}

/* A span of no length is followed by a gap with the same start. Prefer the span. */
static struct span span_at(const struct strip *strip, int64_t time)
{
	struct span span = strip_at(strip, time),
		    before = strip_span(strip, span.row - 1);

	return !span.data && span.row != NO_ROW && before.start == time ?
		       before :
		       span;
}

static struct detail inspect_span(const struct model *model,
				  const struct track *track,
				  const struct strip *strip, struct span span)
{
	struct detail detail = {
		.place = { track, strip->level, span.start, span.end,
			   track->key.form == FORM_STATES ?
				   state_is_cut(strip, &span) :
				   span_is_unfinished(strip, &span) }
	};
	struct thread *thread = track->key.thread;

	if (track->key.form == FORM_SLICES) {
		detail = inspect_slice(model, model_slice(model, span.data));
		detail.place.track = track;
		detail.place.level = strip->level;
	} else if (track->key.form >= FORM_COUNTER) {
		detail.value = model_values(model, span.data);
	} else if (thread) {
		add_state(&detail, model, thread, span);
	} else {
		if (track->key.form != FORM_RUNS)
			span.data =
				span_at(model->runs[strip->level], span.start)
					.data;
		thread = model_thread(model, span.data);
		if (thread->states)
			add_state(&detail, model, thread,
				  strip_at(thread->states, span.start));
	}
	return detail;
}

/* Not every kind of row says its strip, so the others are tried after @level. */
struct detail inspect_at(const struct model *model, const struct track *track,
			 uint32_t level, int64_t time)
{
	for (int is_other = 0; is_other < 2; is_other++) {
		for (unsigned int i = 0; i < track->nr_strips; i++) {
			const struct strip *strip = &track->strips[i];
			struct span span = span_at(strip, time);

			if (span.data && span.end >= time &&
			    (is_other ? span.start == time :
					strip->level == level))
				return inspect_span(model, track, strip, span);
		}
	}
	return (struct detail){};
}

size_t inspect_search(const struct model *model, const char *text, size_t index,
		      const struct slice **match)
{
	g_autofree bool *matches = g_new0(bool, model->names->texts->len);
	const struct slice *slice;
	size_t count = 0;

	for (uint32_t name = 1; *text && name < model->names->texts->len;
	     name++)
		matches[name] = strcasestr(model_text(model, name), text);
	for_each_of(slice, model->slices, 1)
		if (matches[slice->name] && slice->track &&
		    slice->sort != SLICE_DERIVED && count++ == index)
			*match = slice;
	return count;
}
