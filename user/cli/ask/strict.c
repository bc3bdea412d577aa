// SPDX-License-Identifier: GPL-2.0-only

#include "base/units.h"
#include "cli/ask/scope.h"
#include "cli/ask/strict.h"

#define ADD(reasons, ...) g_ptr_array_add(reasons, g_strdup_printf(__VA_ARGS__))

/* Anywhere in the trace, since what is lost before a window can falsify it. */
static bool has_losses(const struct model *model)
{
	const struct slice *slice;

	for_each_of(slice, model->slices, 1)
		if (slice->sort == SLICE_LOSS)
			return true;
	return model->facts.lost;
}

static void check_trace(GPtrArray *reasons, const struct model *model)
{
	const struct trace_facts *facts = &model->facts;

	if (!facts->events)
		ADD(reasons, "the trace has no events");
	if (has_losses(model))
		ADD(reasons, "events were lost");
	for (unsigned int i = 0; i < facts->nr_flaws; i++)
		ADD(reasons, "%s", (char *)facts->warnings->pdata[i]);
}

/* Without switches, a trace does not say when a task was there. */
static bool is_present(const struct model *model, const struct thread *thread,
		       const struct question *q)
{
	if (!model->facts.has_switches)
		return true;
	if (!thread->states)
		return false;
	strip_for_each(walk, thread->states, model->facts.start + q->start,
		       model->facts.start + q->end)
		if (state_in(walk.span.data) == STATE_RUNNING ||
		    state_wants_cpu(state_in(walk.span.data)) ||
		    state_is_waiting(state_in(walk.span.data)))
			return true;
	return false;
}

static void check_filter(GPtrArray *reasons, const struct model *model,
			 const struct question *q)
{
	bool is_own = filter_is_set(&q->filter), has_any = false;
	const struct task_filter *filter = is_own ? &q->filter :
						    &model->recorded.filter;
	g_autofree bool *wanted = filter_apply(filter, model);
	const struct thread *thread;

	if (!filter_is_set(filter))
		return;
	for_each_of(thread, model->threads, 0) {
		if (wanted[thread->id] && is_present(model, thread, q))
			return;
		has_any |= wanted[thread->id];
	}
	ADD(reasons, "the %sfilter matches no task %s",
	    is_own ? "" : "recording's ",
	    has_any ? "that is seen in the window" : "of the trace");
}

GPtrArray *strict_reasons(const struct question *q, const struct model *model)
{
	int64_t length = model->facts.end - model->facts.start;
	GPtrArray *reasons = scope_unmatched(q, model);
	const struct model *other;

	if (q->start && q->start >= length)
		ADD(reasons, "the window is past the trace, which lasts %s",
		    format_duration(length).text);
	else if (!reasons->len)
		check_filter(reasons, model, q);
	for_each_of(other, model->fleet, 0)
		if (question_has_machine(q, model, other))
			check_trace(reasons, other);
	return reasons;
}
