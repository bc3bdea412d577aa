// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/query/details.h"

static struct details *details_new(void)
{
	struct details *d = g_new0(struct details, 1);

	d->slices = g_array_new(FALSE, TRUE, sizeof(struct slice_detail));
	d->events = g_array_new(FALSE, FALSE, sizeof(struct kernel_event));
	d->args = g_array_set_size(
		g_array_new(FALSE, TRUE, sizeof(struct slice_arg)), 1);
	return d;
}

static void details_free(void *data)
{
	struct details *d = data;

	for (int cpu = 0; cpu < CPUS_MAX; cpu++)
		g_clear_pointer(&d->runs[cpu], g_array_unref);
	g_array_unref(d->slices);
	g_array_unref(d->events);
	g_array_unref(d->args);
	g_free(d);
}

bool gathering_needs_events(const char *sql)
{
	return strcasestr(sql, "ftrace_event");
}

struct gathering gathering_begin(const char *sql)
{
	return (struct gathering){
		gathering_needs_events(sql), strcasestr(sql, "arg"),
		g_ptr_array_new_with_free_func(details_free)
	};
}

void gathering_end(struct gathering *g)
{
	g_ptr_array_unref(g->details);
}

struct details *gathering_of(struct gathering *g, const struct model *model)
{
	while (G_UNLIKELY(g->details->len <= model->index))
		g_ptr_array_add(g->details, details_new());
	return g->details->pdata[model->index];
}

/* Returns the first. */
static uint32_t add_args(struct details *d, struct names *names,
			 const struct value *values, unsigned int count)
{
	uint32_t first = count ? d->args->len : 0;

	for (const struct value *v = values; v < values + count; v++) {
		struct slice_arg arg = {
			.key = names_id(names, v->key),
			.type = v->type,
			.next = v + 1 < values + count ? d->args->len + 1 : 0,
			.bits = v->type == VALUE_TEXT ?
					names_id(names, v->text) :
					v->number,
		};

		g_array_append_val(d->args, arg);
	}
	return first;
}

static uint32_t add_sched_args(struct details *d, struct names *names,
			       const struct trace_event *event,
			       const struct thread *own)
{
	const struct sched_event *sched = &event->sched;
	const char *comm = names_text(names, sched->comm);
	const struct value of_switch[] = {
		{ "prev_comm", VALUE_TEXT,
		  .text = names_text(names, own->name) },
		{ "prev_pid", .number = event->tid },
		{ "prev_state", .number = sched->state },
		{ "next_comm", VALUE_TEXT, .text = comm },
		{ "next_pid", .number = sched->tid },
		{ "next_prio", .number = sched->prio },
	};
	const struct value of_waking[] = {
		{ "comm", VALUE_TEXT, .text = comm },
		{ "pid", .number = sched->tid },
		{ "prio", .number = sched->prio },
		{ "target_cpu", .number = sched->target },
	};

	return event->type == EVENT_SWITCH ?
		       add_args(d, names, of_switch, G_N_ELEMENTS(of_switch)) :
		       add_args(d, names, of_waking, G_N_ELEMENTS(of_waking));
}

static void add_event(struct details *d, struct tracker *tracker,
		      const struct trace_event *event, bool with_args)
{
	const struct thread *thread = tracker_thread(tracker, event->tid);
	struct names *names = tracker->model->names;
	struct kernel_event kept = {
		event->time,
		names_id(names, event->type == EVENT_SWITCH ? "sched_switch" :
				event->type == EVENT_WAKING ? "sched_waking" :
							      event->name),
		thread->id, .cpu = event->cpu
	};

	if (with_args && event->type == EVENT_KERNEL)
		kept.args = add_args(d, names, (void *)event->values->data,
				     event->values->len);
	else if (with_args)
		kept.args = add_sched_args(d, names, event, thread);
	g_array_append_val(d->events, kept);
}

static void add_run(struct details *d, const struct strip *runs,
		    const struct trace_event *event)
{
	GArray **list = &d->runs[event->cpu];
	struct run_detail run = { (int16_t)event->sched.prio,
				  !event->sched.tid };

	*list = *list ?: g_array_new(FALSE, TRUE, sizeof(run));
	if (G_UNLIKELY((*list)->len != runs->count - 1))
		g_array_set_size(*list, runs->count - 1);
	g_array_append_val(*list, run);
}

void gathering_watch(struct tracker *tracker, const struct trace_event *event,
		     void *data)
{
	struct model *model = tracker->model;
	struct gathering *g = data;
	struct details *d = gathering_of(g, model);

	if (event->type == EVENT_SWITCH && !event->is_early)
		add_run(d, model->runs[event->cpu], event);
	if (g->keeps_events && event->type <= EVENT_KERNEL)
		add_event(d, tracker, event, g->keeps_their_args);

	while (event->type > EVENT_WAKING &&
	       d->slices->len < model->slices->len) {
		struct slice_detail slice = { names_id(model->names,
						       event->category),
					      event->type >= EVENT_BEGIN };

		g_array_append_val(d->slices, slice);
	}
}
