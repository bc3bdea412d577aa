// SPDX-License-Identifier: GPL-2.0-only
/* The routes that sum up a window of the trace. */

#include "web/call.h"

#define REPORT_TOP 8
#define LIST_TOP 100
#define STACKS_MAX 20000
/* A leg of so many pixels has room for a name. */
#define LABEL_PIXELS 12

json_t *answer_report(struct call *c)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	uint32_t pid = call_number(c, "pid", 1, INT32_MAX, 0);
	struct report_query query = call_window(c, REPORT_TOP);
	struct report *report;
	json_t *answer;

	query.filter.pids = pid ? g_array_append_val(pids, pid) : NULL;
	query.slices = *call_text(c, "slice") ? call_text(c, "slice") : NULL;
	report = report_make(c->model, &query);
	answer = describe_report(report);
	report_free(report);
	return answer;
}

/* Each pan asks for the same path again, so the last is kept. */
static const struct trail *trail_of(struct call *c)
{
	struct report_query query = call_window(c, 1);
	const struct trail *last = c->site->trail;

	query.thread = call_entry(c, "itid", c->model->threads);
	query.is_async = call_number(c, "async", 0, 1, 0);
	if (!query.thread || !query.thread->id)
		call_refuse(c, "a thread is needed");
	if (c->error)
		return NULL;

	if (!last || last->query.thread != query.thread ||
	    last->query.start != query.start || last->query.end != query.end ||
	    last->query.is_async != query.is_async) {
		g_clear_pointer(&c->site->trail, trail_free);
		c->site->trail = trail_make(c->model, &query);
	}
	return c->site->trail;
}

json_t *answer_explain(struct call *c)
{
	const struct trail *trail = trail_of(c);

	return trail ? describe_trail(trail) : NULL;
}

json_t *answer_path(struct call *c)
{
	int64_t from = call_number(c, "from", 0, TIME_MAX, 0);
	int64_t to = call_number(c, "to", from, TIME_MAX, TIME_MAX);
	unsigned int width =
		call_number(c, "width", 1, WIDTH_MAX, WIDTH_DEFAULT);
	const struct trail *trail = trail_of(c);
	g_autoptr(GArray) legs = NULL;

	if (!trail)
		return NULL;
	legs = trail_legs(trail, c->model->facts.start + from,
			  c->model->facts.start + to, width);
	return describe_legs(c->model, legs,
			     (to - from) / width * LABEL_PIXELS);
}

static enum weighing weighing_of(struct call *c)
{
	enum weighing weighing = weighing_find(call_text(c, "weight"));

	if (weighing == NR_WEIGHINGS)
		call_refuse(c, "weight is " WEIGHINGS);
	return weighing;
}

json_t *answer_stacks(struct call *c)
{
	struct report_query query = call_window(c, STACKS_MAX);
	enum weighing weighing = weighing_of(c);
	g_autoptr(GPtrArray) stacks = NULL;

	if (c->error)
		return NULL;
	stacks = report_stacks(c->model, &query, weighing);
	return describe_stacks(c->model, stacks);
}

/* Adds the names that lead to the focus to @trunk, and returns them as ids. */
static GArray *focus_of(struct call *c, json_t *trunk)
{
	g_autoptr(GArray)
		ids = call_numbers(c, "focus", c->model->names->texts->len - 1);
	GArray *focus = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	for (unsigned int i = 0; i < ids->len; i++) {
		uint32_t id = g_array_index(ids, int64_t, i);

		g_array_append_val(focus, id);
		json_array_append_new(trunk,
				      json_text(model_text(c->model, id)));
	}
	return focus;
}

static json_t *describe_lines(const struct profile *profile, uint32_t function)
{
	struct costs costs = costs_make(profile, function);
	json_t *lines = describe_costs(profile, &costs, REPORT_TOP);

	costs_clear(&costs);
	return lines;
}

json_t *answer_flame(struct call *c)
{
	const struct names *names = c->model->names;
	g_autofree bool *marks = search_names(names, call_text(c, "match"));
	g_autoptr(json_t) trunk = json_array();
	g_autoptr(GArray) focus = focus_of(c, trunk);
	struct flame_query query = { call_number(c, "callee", 0,
						 names->texts->len - 1, 0),
				     focus, marks };
	struct report_query window = call_window(c, 0);
	enum weighing weighing = weighing_of(c);
	struct profile *profile;
	struct flame flame;
	uint32_t function;
	json_t *answer;

	if (c->error)
		return NULL;
	profile = profile_make(c->model, &window, weighing);
	flame = flame_make(profile, &query);
	answer = describe_flame(profile, &flame, marks);
	json_object_set(answer, "focus", trunk);
	json_put_text(answer, "callee", model_text(c->model, query.callee));

	function = g_array_index(flame.frames, struct flame_frame, 0).name;
	if (function)
		json_put(answer, "lines", describe_lines(profile, function));
	g_array_unref(flame.frames);
	profile_free(profile);
	return answer;
}

static void put_longest(json_t *row, const struct model *model,
			const struct slice *call)
{
	if (row)
		describe_time(
			describe_thread(json_put(row, "longest", json_object()),
					model, call->thread),
			model, call->start, slice_end(model, call));
}

json_t *answer_syscalls(struct call *c)
{
	struct report_query query = call_window(c, 0);
	struct call_summary summary = calls_summarise(c->model, &query);
	json_t *answer = describe_calls(&summary, LIST_TOP);
	const struct call_times *times;
	const struct call_error *error;

	for_each_of(times, summary.calls, 0)
		put_longest(json_array_get(json_object_get(answer, "syscalls"),
					   times_at),
			    c->model, times->longest);
	for_each_of(error, summary.errors, 0)
		put_longest(json_array_get(json_object_get(answer, "errors"),
					   error_at),
			    c->model, error->longest);
	json_put_number(answer, "unlisted",
			MAX(summary.calls->len, LIST_TOP) +
				MAX(summary.errors->len, LIST_TOP) -
				2 * LIST_TOP);
	call_summary_clear(&summary);
	return answer;
}

json_t *answer_diff(struct call *c)
{
	const struct model *models[NR_SIDES] = { c->site->old, c->model };
	const char *slices = *call_text(c, "slice") ? call_text(c, "slice") :
						      NULL;
	struct report_query query = { .end = TIME_MAX, .slices = slices };
	struct diff *diff;
	json_t *answer;

	if (!c->site->old) {
		call_refuse(c, "there is no old trace; give one with --diff");
		return NULL;
	}
	diff = diff_make(models, (struct report_query[]){ query, query },
			 &c->error);
	if (!diff)
		return NULL;
	answer = describe_diff(diff, UINT_MAX);
	json_put(answer, "old_warnings",
		 json_text_list(c->site->old->facts.warnings));
	diff_free(diff);
	return answer;
}
