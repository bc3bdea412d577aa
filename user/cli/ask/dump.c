// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>
#include <inttypes.h>

#include "analysis/load/tracker.h"
#include "base/units.h"
#include "cli/ask/question.h"
#include "cli/text.h"

struct dump {
	const struct question *q;
	struct model *model;
	struct tracker *tracker;
	bool has_old_states;
};

static bool is_sched(const struct trace_event *event)
{
	return event->type <= EVENT_WAKING;
}

static const char *name_of(const struct trace_event *event)
{
	return !is_sched(event)		   ? event->name :
	       event->type == EVENT_SWITCH ? "sched_switch" :
					     "sched_waking";
}

static const char *type_of(const struct trace_event *event)
{
	static const char *const types[] = { "kernel", "kernel",  "kernel",
					     "loss",   "process", "thread",
					     "inode",  "poll",	  "begin",
					     "end",    "instant", "counter",
					     "sample", "heap" };

	return types[event->type];
}

static bool is_named(const GPtrArray *patterns, const struct trace_event *event)
{
	const char *pattern;

	for_each_of(pattern, patterns, 0)
		if (!fnmatch(pattern, name_of(event), 0) ||
		    !strcmp(pattern, type_of(event)))
			return true;
	return !patterns->len;
}

/* A switch or a waking is of both its tasks. */
static bool is_chosen(const struct dump *d, const struct trace_event *event,
		      const struct thread *thread)
{
	const struct question *q = d->q;

	if ((q->cpu >= 0 && q->cpu != event->cpu) ||
	    !is_named(q->events, event))
		return false;
	return filter_wants(&q->filter, d->model->names, thread) ||
	       (is_sched(event) &&
		filter_wants(&q->filter, d->model->names,
			     tracker_thread(d->tracker, event->sched.tid)));
}

static json_t *sched_args(const struct dump *d, const struct trace_event *event)
{
	const struct sched_event *sched = &event->sched;
	json_t *comm = json_text(names_text(d->model->names, sched->comm));

	if (event->type == EVENT_WAKING)
		return json_pack("{so sI si si sb}", "comm", comm, "pid",
				 (json_int_t)sched->tid, "prio", sched->prio,
				 "target_cpu", sched->target, "in_interrupt",
				 sched->in_irq);
	return json_pack(
		"{ss so sI si}", "prev_state",
		state_code(state_of_switch(sched->state, d->has_old_states)),
		"next_comm", comm, "next_pid", (json_int_t)sched->tid,
		"next_prio", sched->prio);
}

static json_t *describe(const struct dump *d, const struct trace_event *event,
			const struct thread *thread, int64_t time)
{
	json_t *line = json_pack(
		"{sI so sI sI so ss so}", "time_ns", (json_int_t)time, "cpu",
		event->cpu < 0 ? json_null() : json_integer(event->cpu), "pid",
		(json_int_t)(is_sched(event) || event->tid ?
				     thread->process->pid :
				     event->pid),
		"tid", (json_int_t)thread->tid, "comm",
		json_text(thread->id || event->cpu >= 0 ?
				  names_text(d->model->names, thread->name) :
				  ""),
		"type", type_of(event), "name", json_text(name_of(event)));
	json_t *args = json_put(line, "args",
				is_sched(event) ? sched_args(d, event) :
						  json_object());

	if (is_sched(event))
		return line;

	event_for_each_value(value, event)
		describe_value(args, value);
	if (*event->category)
		json_put_text(line, "category", event->category);
	if (event->origin && event->origin->name)
		json_put_text(line, "track",
			      names_text(d->model->names, event->origin->name));
	if (event->is_async)
		json_put_number(line, "cookie", event->cookie);
	if (event->stack)
		json_put(line, "stack",
			 describe_stack(d->model->names, event->stack));
	return line;
}

static void append_value(GString *text, const char *key, json_t *value)
{
	const char *string = json_string_value(value);

	if (json_is_integer(value))
		g_string_append_printf(text, " %s=%lld", key,
				       json_integer_value(value));
	else if (json_is_real(value))
		g_string_append_printf(text, " %s=%.15g", key,
				       json_real_value(value));
	else if (string)
		g_string_append_printf(text,
				       !*string || strchr(string, ' ') ?
					       " %s=\"%s\"" :
					       " %s=%s",
				       key, string);
	else if (json_is_true(value))
		g_string_append_printf(text, " %s", key);
}

static void print_line(json_t *line)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *type = json_text_at(line, "type"),
		   *name = json_text_at(line, "name"), *key;
	uint64_t time = json_number_at(line, "time_ns");
	g_autofree char *safe = NULL;
	json_t *value;
	size_t i;

	g_string_printf(text, "%4llu.%09llu ", time / NS_PER_SECOND,
			time % NS_PER_SECOND);
	if (json_is_null(json_object_get(line, "cpu")))
		g_string_append(text, "  -");
	else
		g_string_append_printf(text, "%3lld",
				       json_number_at(line, "cpu"));
	g_string_append_printf(text, " %16s %-7lld ",
			       json_text_at(line, "comm"),
			       json_number_at(line, "tid"));
	if (strcmp(type, "kernel") != 0 && strcmp(type, name) != 0)
		g_string_append_printf(text, "%s%s", type, *name ? " " : "");
	g_string_append(text, name);

	append_value(text, "track", json_object_get(line, "track"));
	json_object_foreach(json_object_get(line, "args"), key, value)
		append_value(text, key, value);
	json_array_foreach(json_object_get(line, "stack"), i, value)
		g_string_append_printf(text, "%s%s", i ? ";" : " stack=",
				       json_string_value(value));

	safe = printable(text->str);
	puts(safe);
}

static bool take(const struct trace_event *event, void *data)
{
	struct dump *d = data;
	int64_t time = d->model->facts.start < 0 ?
			       0 :
			       event->time - d->model->facts.start;
	g_autoptr(json_t) line = NULL;
	struct thread *thread;

	if (!is_sched(event))
		tracker_follow(d->tracker, event);
	else if (event->sched.tid && event->sched.comm)
		tracker_thread(d->tracker, event->sched.tid)->name =
			event->sched.comm;

	thread = tracker_place(d->tracker, event->tid,
			       is_sched(event) ? 0 : event->pid);
	if (!thread->name && event->type == EVENT_SWITCH)
		thread->name = event->sched.own_comm;
	if (time < d->q->start || time > d->q->end ||
	    !is_chosen(d, event, thread))
		return time <= d->q->end;

	line = describe(d, event, thread, time);
	if (d->q->json)
		print_json(line);
	else
		print_line(line);
	return !ferror(stdout);
}

static int answer(struct question *q)
{
	struct dump d = { .q = q, .model = model_new() };
	GError *error = NULL;
	int permille;
	struct reader *reader = reader_open(q->file, d.model->names,
					    &d.model->facts, &permille, &error);

	if (reader) {
		question_warn(&d.model->facts);
		d.tracker = tracker_new(d.model, reader);
		d.has_old_states = states_are_old(
			names_text(d.model->names, d.model->facts.release));
		reader_replay(reader, take, &d);
		tracker_free(d.tracker);
		reader_free(reader);
	}
	model_free(d.model);
	return error ? report(error) : EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
	return question_ask(&dump_verb,
			    (const char[]){ ASK_JSON, ASK_PID, ASK_COMM,
					    ASK_CGROUP, ASK_START, ASK_END,
					    ASK_EVENTS, ASK_CPU, 0 },
			    1, argc, argv, answer);
}

const struct verb dump_verb = {
	.name = "dump",
	.summary = "print a trace's events, in order of time",
	.help = "usage: ringside dump [FILE] [OPTION...]\n\n"
		"Prints each event on a line: seconds from the start, CPU, task, name, fields.\n\n"
		"  -e, --events LIST       names, globs, or types such as sample\n"
		"  -C, --cpu N\n" FILTERS_HELP
		"      --json              one object a line\n",
	.run = run,
};
