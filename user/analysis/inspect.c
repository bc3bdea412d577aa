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

const struct track *inspect_heap(const struct model *model,
				 struct process *process, uint32_t name)
{
	return g_hash_table_lookup(model->tracks_by_key,
				   &(struct track_key){ KIND(tracker_data),
							FORM_COUNTER, -1, name,
							.process = process });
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
	const struct track *track =
		slice->sort == SLICE_SAMPLE ?
			track_of_thread(model, slice->thread, KIND(hiperf_data),
					FORM_SLICES, "samples") :
			slice->track;

	return (struct detail){ { track, slice->level, slice->start,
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

/* The state that began the thread's time awake, however often it was preempted since. */
static struct span last_waking(const struct strip *states, struct span span)
{
	uint32_t row = span.row;

	while (row &&
	       (state_in(states->rows[row].data) == STATE_RUNNING ||
		state_in(states->rows[row].data) == STATE_PREEMPTED) &&
	       state_in(states->rows[row - 1].data) >= STATE_RUNNING &&
	       state_in(states->rows[row - 1].data) <= STATE_PREEMPTED)
		row--;
	return strip_span(states, row);
}

/* A wait, its waking and the run that follows all show the same waker and context. */
static void add_state(struct detail *detail, const struct model *model,
		      struct thread *thread, struct span span)
{
	enum thread_state state = state_in(span.data);
	bool is_awake = state <= STATE_PREEMPTED;
	struct span woken = is_awake ? last_waking(thread->states, span) :
				       strip_span(thread->states, span.row + 1);
	struct span wait =
		is_awake ? strip_span(thread->states, woken.row - 1) : span;
	struct span queued = strip_span(thread->states, span.row - 1);

	detail->thread = thread;
	detail->state = span.data;
	detail->latency = -1;
	if (state == STATE_UNKNOWN)
		return;
	if (state == STATE_RUNNING && state_wants_cpu(state_in(queued.data)))
		detail->latency = queued.end - queued.start;
	add_waker(detail, model, &woken);

	if (state_in(wait.data) < STATE_SLEEPING)
		return;
	if (is_awake)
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

static struct detail inspect_gap(const struct model *model,
				 const struct track *track, int64_t time)
{
	const struct period *gap =
		track->key.cpu >= 0 && track->key.cpu < (int)model->facts.cpus ?
			periods_find(model->coverage.cpus[track->key.cpu].gaps,
				     time, time + 1) :
			NULL;
	struct detail detail = { .is_gap = true };
	const struct slice *loss;

	if (!gap)
		return (struct detail){};
	detail.place =
		(struct place){ track,
				.start = MAX(gap->start, model->facts.start),
				.end = MIN(gap->end, model->facts.end) };
	for_each_of(loss, model->slices, 1)
		if (loss->sort == SLICE_LOSS && loss->cpu == track->key.cpu &&
		    loss->start <= gap->end && loss->end >= gap->start)
			detail.lost = MIN(detail.lost + CLAMP(loss->value, 0,
							      TIME_MAX),
					  TIME_MAX);
	return detail;
}

/* Not every kind of row says its strip, so the others are tried after @level. */
struct detail inspect_at(const struct model *model, const struct track *track,
			 uint32_t level, int64_t time)
{
	struct detail gap = inspect_gap(model, track, time);

	if (gap.is_gap && track->key.form != FORM_SLICES)
		return gap;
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
	return gap;
}

/* The place's track is NULL if no span of @track has just these times. */
static struct detail inspect_exact(const struct model *model,
				   const struct track *track, int64_t start,
				   int64_t end)
{
	for (unsigned int i = 0; i < track->nr_strips; i++) {
		struct span span = span_at(&track->strips[i], start);

		if (span.data && span.start == start && span.end == end)
			return inspect_span(model, track, &track->strips[i],
					    span);
	}
	return (struct detail){};
}

struct detail inspect_next(const struct model *model, const struct track *track,
			   int64_t start, int64_t end)
{
	for (unsigned int i = 0; i < track->nr_strips; i++)
		strip_for_each(walk, &track->strips[i], start, end)
			if (walk.span.start >= start)
				return inspect_span(model, track,
						    &track->strips[i],
						    walk.span);
	return (struct detail){};
}

struct detail inspect_near(const struct model *model, const struct track *track,
			   int64_t start, int64_t end)
{
	struct detail detail = inspect_exact(model, track, start, end);

	if (!detail.place.track)
		detail = inspect_at(model, track, 0, start);
	return detail.place.track ? detail :
				    inspect_next(model, track, start, end);
}

struct detail inspect_thread(const struct model *model, struct thread *thread,
			     int64_t start, int64_t end)
{
	const struct track *states = inspect_states(model, thread), *track;
	struct detail detail = {};

	for_each_of(track, model->tracks, 1)
		if (track->key.thread == thread && !detail.place.track)
			detail = inspect_exact(model, track, start, end);
	return detail.place.track || !states ?
		       detail :
		       inspect_near(model, states, start, end);
}
