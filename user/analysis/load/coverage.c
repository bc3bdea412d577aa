// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives the model the gaps in each CPU's data, and ends the slices and counters that
 * would otherwise reach across them. schedule.c does that for runs and states.
 */

#include "analysis/load/loader.h"
#include "wire/vocabulary.h"

void coverage_begin(struct loader *l, const struct reader *reader)
{
	struct coverage *coverage = &l->model->coverage;
	unsigned int cpus = l->model->facts.cpus;
	const struct period *gap;

	coverage->cpus = g_new(struct cpu_coverage, cpus);
	for (unsigned int cpu = 0; cpu < cpus; cpu++) {
		GArray *gaps = periods_new();

		reader_gaps(reader, cpu, gaps);
		periods_join(gaps);
		coverage->cpus[cpu] =
			(struct cpu_coverage){ gaps, periods_new() };
		g_array_append_vals(coverage->gaps, gaps->data, gaps->len);
	}
	periods_join(coverage->gaps);

	gap = periods_find(coverage->gaps, 0, 1);
	coverage->start = gap ? gap->end : 0;
	gap = periods_find(coverage->gaps, coverage->start, TIME_MAX);
	l->first_gap = gap ? gap->start : TIME_MAX;
}

/* /proc/stat lists only the CPUs that are online. The runs will tell for how long. */
void coverage_follow_poll(struct loader *l, int64_t time)
{
	const struct model *model = l->model;

	for (unsigned int cpu = 0; cpu < model->facts.cpus; cpu++) {
		GArray *offline = model->coverage.cpus[cpu].offline;
		int64_t switched = model->runs[cpu] ? model->runs[cpu]->last :
						      0;

		/* One poll is enough for each time that it idles. */
		if (l->polled[cpu] != time + 1 &&
		    (!offline->len ||
		     g_array_index(offline, struct period, offline->len - 1)
				     .start < switched))
			g_array_append_vals(offline,
					    &(struct period){ time, time }, 1);
	}
}

/* Taking a CPU down or up makes it switch, so it was offline for all that it idled. */
static void widen_to_idle(const struct strip *runs, struct period *period)
{
	uint32_t next = runs ? strip_search(runs, 0, period->start + 1) : 0;

	if (next && runs->rows[next - 1].data)
		return;
	period->start = next ? strip_span(runs, next - 1).start : 0;
	period->end = runs && next < runs->count ?
			      strip_span(runs, next).start :
			      TIME_MAX;
}

static void find_offline(struct loader *l, unsigned int cpu)
{
	struct model *model = l->model;
	GArray *offline = model->coverage.cpus[cpu].offline;
	const struct trace_facts *facts = &model->facts;

	/* Our recorder writes a switch for every CPU that is online. */
	if (facts->is_stated && facts->has_switches && !facts->is_cut &&
	    !l->polled[cpu] && reader_running(l->tracker->reader, cpu) < 0)
		g_array_append_vals(offline, &(struct period){}, 1);

	for (unsigned int i = 0; i < offline->len; i++)
		widen_to_idle(model->runs[cpu],
			      &g_array_index(offline, struct period, i));
	periods_join(offline);
	model->coverage.online += l->polled[cpu] ||
				  periods_length(offline, 0, TIME_MAX) <
					  TIME_MAX;
}

/* When the first of @gaps begins after @start; or else @end. */
static int64_t until_gap(const GArray *gaps, int64_t start, int64_t end)
{
	const struct period *gap = periods_find(gaps, start, end);

	return gap ? MAX(gap->start, start) : end;
}

/* A thread's events can be lost on any CPU, unless it is known to run on another. */
static int64_t until_unseen(const struct model *model,
			    const struct thread *thread, int64_t start,
			    int64_t end)
{
	periods_for_each(gap, model->coverage.gaps, start, end) {
		int64_t time = MAX(gap->start, start);
		struct span span = thread->states ?
					   strip_at(thread->states, time) :
					   (struct span){};

		if (state_in(span.data) != STATE_RUNNING)
			return time;
		if (span.row + 1 < thread->states->count &&
		    span.end < MIN(gap->end, end))
			return span.end;
	}
	return end;
}

static bool is_from_recorder(const struct slice *slice)
{
	return slice->track &&
	       (slice->sort == SLICE_FSYNC || slice->sort == SLICE_REQUEST ||
		slice->sort == SLICE_THROTTLE);
}

/* What tells how long the slices that never ended can be known to have lasted. */
struct evidence {
	int64_t *latest;	/* by track, its last beginning or end */
	int64_t latest_of_ours; /* the recorder writes all of its own in one order */
	GArray *losses; /* periods: the starts of those that are no CPU's gap */
};

static void gather(const struct model *model, struct evidence *evidence)
{
	const struct slice *slice;

	for_each_of(slice, model->slices, 1) {
		int64_t time = MAX(slice->start, slice->end), *latest;

		if (!slice->track)
			continue;
		latest = is_from_recorder(slice) ?
				 &evidence->latest_of_ours :
				 &evidence->latest[slice->track->id];
		*latest = MAX(*latest, time);
		if (slice->sort == SLICE_LOSS &&
		    !periods_find(model->coverage.cpus[slice->cpu].gaps,
				  slice->start, slice->end + 1))
			g_array_append_vals(
				evidence->losses,
				&(struct period){ slice->start,
						  slice->start + 1 },
				1);
	}
	periods_join(evidence->losses);
}

static bool is_cut_by_loss(const struct model *model, const struct slice *slice)
{
	slice_for_each_arg(arg, model, slice)
		if (!strcmp(model_text(model, arg->key), ARG_CUT_BY_LOSS))
			return true;
	return false;
}

/*
 * These come from rings of their own. After a loss there, the recorder ends those
 * that are open. Such a loss has no known end, so an earlier one may be the cause.
 */
static void limit_ours(const struct model *model,
		       const struct evidence *evidence, struct slice *slice)
{
	int64_t end = slice_end(model, slice);
	const struct period *loss;

	if (slice->end < 0 && model->facts.is_cut)
		slice_cut(slice, end = evidence->latest_of_ours);
	if (!periods_find(evidence->losses, 0, end) ||
	    (slice->end >= 0 && !is_cut_by_loss(model, slice)))
		return;

	loss = periods_find(evidence->losses, slice->start, end);
	slice_cut(slice, loss ? loss->start : slice->start);
}

static void limit_slice(const struct model *model,
			const struct evidence *evidence, struct slice *slice)
{
	const struct thread *thread = slice->track ? slice->track->key.thread :
				      slice->sort == SLICE_FSYNC ?
						     slice->thread :
						     NULL;
	int64_t end = slice_end(model, slice), known = end;

	if (is_from_recorder(slice)) {
		limit_ours(model, evidence, slice);
		known = end = slice_end(model, slice);
	} else if (slice->cpu < 0) {
		if (slice->end < 0 && model->facts.is_cut && slice->track)
			known = evidence->latest[slice->track->id];
	} else if (slice->sort == SLICE_IRQ) {
		known = until_gap(model->coverage.cpus[slice->cpu].gaps,
				  slice->start, end);
	} else if (thread) {
		known = until_unseen(model, thread, slice->start, end);
	} else {
		known = until_gap(model->coverage.gaps, slice->start, end);
	}

	if (slice->end < 0 && thread && thread->end)
		known = MIN(known, thread->end);
	if (known < end)
		slice_cut(slice, known);
}

static void limit_slices(const struct model *model)
{
	g_autofree int64_t *latest = g_new0(int64_t, model->tracks->len);
	g_autoptr(GArray) losses = periods_new();
	struct evidence evidence = { latest, 0, losses };
	struct slice *slice;

	gather(model, &evidence);
	for_each_of(slice, model->slices, 1)
		if (slice->end != slice->start && slice->sort != SLICE_LOSS)
			limit_slice(model, &evidence, slice);
}

/* When a counter's last value stops being known. */
static int64_t end_of_counter(const struct loader *l, const struct track *track)
{
	const struct model *model = l->model;
	const struct process *process = track_process(track);
	int64_t end = model->facts.end;

	if (track->key.cpu >= 0 && track->key.cpu < (int)model->facts.cpus)
		return until_gap(model->coverage.cpus[track->key.cpu].gaps,
				 track->strips->last, end);
	if (process && process->end >= 0)
		end = MIN(end, process->end);
	return model->facts.is_cut ? MIN(end, l->last_poll) : end;
}

void coverage_finish(struct loader *l)
{
	struct track *track;

	limit_slices(l->model);
	for_each_of(track, l->model->tracks, 1)
		if (track->nr_strips && (track->key.form == FORM_COUNTER ||
					 track->key.form == FORM_RATE))
			strip_close(track->strips, end_of_counter(l, track));
}

void coverage_find_offline(struct loader *l)
{
	for (unsigned int cpu = 0; cpu < l->model->facts.cpus; cpu++)
		find_offline(l, cpu);
}
