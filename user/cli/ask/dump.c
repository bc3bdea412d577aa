// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/load/load.h"
#include "analysis/load/raw_calls.h"
#include "analysis/load/wait_table.h"
#include "analysis/splice/splice.h"
#include "base/units.h"
#include "calls/table.h"
#include "capture/catalog.h"
#include "cli/ask/call_line.h"
#include "cli/ask/question.h"
#include "cli/ask/scope.h"
#include "cli/text.h"
#include "wire/vocabulary.h"

#define SCHED_VALUES 4

struct dump {
	const struct question *q;
	struct model *model;
	struct tracker *tracker;
	struct wait_table *waits;
	struct matcher matcher;
	struct raw_calls raw_calls;
	/* These two are by pattern of -e. */
	GPtrArray *globs;
	bool *has_matched;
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
	static const char *const types[] = { "kernel",	"kernel",  "kernel",
					     "loss",	"process", "thread",
					     "sleeper", "inode",   "poll",
					     "begin",	"end",	   "instant",
					     "counter", "sample",  "heap" };

	return event_is_call(event) ? "syscall" : types[event->type];
}

/* The call that it is of, also if it is one of the kernel's raw events; or NULL. */
static const char *call_of(struct dump *d, const struct trace_event *event)
{
	static const char *const raw[] = { "sys_enter", "sys_exit",
					   GENERIC_SYS_ENTER_32,
					   GENERIC_SYS_EXIT_32, NULL };

	if (event->type == EVENT_KERNEL && g_strv_contains(raw, event->name))
		return raw_call_name(d->model, &d->raw_calls, event);
	return event_is_call(event) ? event->name : NULL;
}

/* perf and ftrace know a call as sys_enter_NAME. */
static bool is_call_named(const char *pattern, const char *name)
{
	const struct call *call = call_find(name, false) ?:
							   call_find(name, true);
	g_autofree char *event = g_strconcat("sys_enter_", name, NULL);

	return !strcmp(pattern, name) || !fnmatch(pattern, event, 0) ||
	       !strcmp(pattern, "syscall") ||
	       (call && call_is_in(call, call_class(pattern)));
}

static bool matches(struct dump *d, char *const *globs,
		    const struct trace_event *event)
{
	const char *call = call_of(d, event);

	for (; *globs; globs++)
		if (!fnmatch(*globs, name_of(event), 0) ||
		    !strcmp(*globs, type_of(event)) ||
		    (event_is_call(event) && !strcmp(*globs, "sys_enter")) ||
		    (call && is_call_named(*globs, call)))
			return true;
	return false;
}

static bool is_named(struct dump *d, const struct trace_event *event)
{
	bool any = !d->globs->len;
	char **globs;

	for_each_of(globs, d->globs, 0)
		if (matches(d, globs, event))
			any = d->has_matched[globs_at] = true;
	return any;
}

static void warn_of_names(const struct question *q, const bool *has_matched)
{
	const char *pattern;

	for_each_of(pattern, q->events, 0) {
		if (has_matched[pattern_at])
			continue;
		if (call_find(pattern, false) || call_class(pattern))
			say("warning: the trace has no call of %s; 'ringside record --syscalls %s' takes them",
			    pattern, pattern);
		else
			say("warning: no event matches '%s'", pattern);
	}
}

/* A call is one line, which its beginning gives. */
static bool ends_call(const struct dump *d, const struct trace_event *event)
{
	return event->type == EVENT_END && event->origin &&
	       !strcmp(model_text(d->model, event->origin->name),
		       TRACK_NAME_CALLS);
}

/* A switch or a waking is of both its tasks. */
static bool is_chosen(struct dump *d, const struct trace_event *event,
		      const struct thread *thread)
{
	const struct question *q = d->q;

	if (ends_call(d, event) || !is_named(d, event) ||
	    !question_has_cpu(q, event->cpu))
		return false;
	return matcher_wants(&d->matcher, thread) ||
	       (is_sched(event) &&
		matcher_wants(&d->matcher,
			      tracker_thread(d->tracker, event->sched.tid)));
}

/* An event that was chosen, as both printers need it. */
struct line {
	const struct trace_event *event;
	const struct thread *thread;
	const char *comm;
	uint64_t time;
	const struct value *values;
	size_t nr_values;
};

#define NUMBER(key, n) ((struct value){ key, VALUE_SIGNED, .number = (n) })
#define TEXT(key, s) ((struct value){ key, VALUE_TEXT, .text = (s) })

/* The reader gives a switch or a waking no list of values, so make one. */
static void list_sched(const struct dump *d, const struct trace_event *event,
		       struct value values[static SCHED_VALUES])
{
	const struct sched_event *sched = &event->sched;
	const char *comm = model_text(d->model, sched->comm);
	enum thread_state state =
		state_of_switch(sched->state, d->has_old_states);

	if (event->type == EVENT_WAKING) {
		values[0] = TEXT("comm", comm);
		values[1] = NUMBER("pid", sched->tid);
		values[2] = NUMBER("prio", sched->prio);
		values[3] = NUMBER("target_cpu", sched->target);
	} else {
		values[0] = TEXT("prev_state", state_code(state));
		values[1] = TEXT("next_comm", comm);
		values[2] = NUMBER("next_pid", sched->tid);
		values[3] = NUMBER("next_prio", sched->prio);
	}
}

static size_t list_wait(const struct dump *d, const struct trace_event *event,
			struct value values[static 1 + WAIT_VALUES_MAX])
{
	uint32_t id = wait_table_merge(d->waits, 0, event->wait);
	size_t count = 0;

	if (event->type == EVENT_SLEEPER && event->wait->state)
		values[count++] = TEXT(
			"state",
			state_code(state_of_switch(event->wait->state, false)));
	return count + wait_list(d->model->names, d->model->waits->pdata[id],
				 values + count);
}

static void print_object(const struct model *model, const struct line *line)
{
	const struct trace_event *event = line->event;
	const struct thread *thread = line->thread;
	json_t *args = json_object();
	g_autoptr(json_t) object = json_pack(
		"{sI so sI sI so ss so so}", "time_ns", (json_int_t)line->time,
		"cpu", event->cpu < 0 ? json_null() : json_integer(event->cpu),
		"pid",
		(json_int_t)(is_sched(event) || event->tid ?
				     thread->process->pid :
				     event->pid),
		"tid", (json_int_t)thread->tid, "comm", json_text(line->comm),
		"type", type_of(event), "name", json_text(name_of(event)),
		"args", args);

	for (size_t i = 0; i < line->nr_values; i++)
		describe_value(args, &line->values[i]);
	if (event->type == EVENT_WAKING)
		json_put(args, "in_interrupt",
			 json_boolean(event->sched.in_irq));

	if (model->fleet->len > 1)
		json_put_text(object, "machine", machine_name(model));
	if (!is_sched(event)) {
		if (*event->category)
			json_put_text(object, "category", event->category);
		if (event->origin && event->origin->name)
			json_put_text(object, "track",
				      model_text(model, event->origin->name));
		if (event->is_async)
			json_put_number(object, "cookie", event->cookie);
		if (event->stack)
			json_put(object, "stack",
				 describe_stack(model->names, event->stack));
	}
	print_json(object);
}

static void append_value(GString *text, const struct value *value)
{
	g_string_append_printf(text, " %s=", value->key);
	if (value->type == VALUE_TEXT)
		g_string_append_printf(
			text,
			!*value->text || strchr(value->text, ' ') ? "\"%s\"" :
								    "%s",
			value->text);
	else if (value->type == VALUE_REAL)
		g_string_append_printf(text, "%.15g", value->real);
	else
		g_string_append_printf(
			text,
			value_prints_as_hex(value) ? "0x%" PRIx64 : "%" PRId64,
			value->number);
}

static bool is_finite(const struct value *value)
{
	return value->type != VALUE_REAL || isfinite(value->real);
}

/* As in JSON, a key that repeats has its last value, and a number must be finite. */
static void append_values(GString *text, const struct line *line)
{
	g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
	const struct value *value, *end = line->values + line->nr_values;
	void *found;

	for (value = line->values; value < end; value++)
		if (is_finite(value))
			g_hash_table_insert(last, (void *)value->key,
					    (void *)value);
	for (value = line->values; value < end; value++)
		if (is_finite(value) &&
		    g_hash_table_steal_extended(last, value->key, NULL, &found))
			append_value(text, found);
}

static void append_event(GString *text, const struct model *model,
			 const struct line *line)
{
	const struct trace_event *event = line->event;
	const char *type = type_of(event), *name = name_of(event);
	g_autoptr(GPtrArray) stack =
		names_stack(model->names, is_sched(event) ? 0 : event->stack);

	if (strcmp(type, "kernel") != 0 && strcmp(type, name) != 0)
		g_string_append_printf(text, "%s%s", type, *name ? " " : "");
	g_string_append(text, name);
	if (!is_sched(event) && event->origin && event->origin->name)
		append_value(text,
			     &TEXT("track",
				   model_text(model, event->origin->name)));
	append_values(text, line);
	if (event->type == EVENT_WAKING && event->sched.in_irq)
		g_string_append(text, " in_interrupt");
	for (unsigned int i = 0; i < stack->len; i++)
		g_string_append_printf(text, "%s%s", i ? ";" : " stack=",
				       (char *)stack->pdata[i]);
}

static void print_line(const struct model *model, const struct line *line)
{
	const struct trace_event *event = line->event;
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *safe = NULL;

	if (model->fleet->len > 1)
		g_string_printf(text, "%s ", machine_name(model));
	g_string_append_printf(text, "%4llu.%09llu ",
			       line->time / NS_PER_SECOND,
			       line->time % NS_PER_SECOND);
	if (event->cpu < 0)
		g_string_append(text, "  -");
	else
		g_string_append_printf(text, "%3d", event->cpu);
	g_string_append_printf(text, " %16s %-7u ", line->comm,
			       line->thread->tid);

	if (event_is_call(event))
		call_line_append(text, event);
	else
		append_event(text, model, line);
	safe = printable(text->str);
	puts(safe);
}

static void print_event(const struct dump *d, const struct trace_event *event,
			const struct thread *thread, int64_t time)
{
	uint32_t name = thread->id || event->cpu >= 0 ? thread->name : 0;
	/* It is padded by its bytes, which making it valid can change. */
	g_autofree char *comm =
		g_utf8_make_valid(model_text(d->model, name), -1);
	struct line line = { event,
			     thread,
			     comm,
			     time,
			     (void *)event->values->data,
			     event->values->len };
	struct value values[SCHED_VALUES + 1 + WAIT_VALUES_MAX];

	if (is_sched(event)) {
		list_sched(d, event, values);
		line.values = values;
		line.nr_values = SCHED_VALUES;
	}
	if (event->wait) {
		line.values = values;
		line.nr_values += list_wait(d, event, values + line.nr_values);
	}
	(d->q->json ? print_object : print_line)(d->model, &line);
}

static bool take(const struct trace_event *event, void *data)
{
	struct dump *d = data;
	int64_t time = d->model->facts.start < 0 ?
			       0 :
			       event->time - d->model->facts.start;
	struct thread *thread;

	if (!is_sched(event))
		tracker_follow(d->tracker, event);
	else if (event->sched.tid && event->sched.comm)
		tracker_thread(d->tracker, event->sched.tid)->name =
			event->sched.comm;

	/* Under traced, our tracks do not say whose they are. */
	if (event_is_call(event) && !event->tid)
		thread = tracker_thread(d->tracker,
					event_number(event, ARG_TID));
	else
		thread = tracker_place(d->tracker, event->tid,
				       is_sched(event) ? 0 : event->pid);
	if (!thread->name && event->type == EVENT_SWITCH)
		thread->name = event->sched.own_comm;
	if (time < d->q->start || time > d->q->end ||
	    !is_chosen(d, event, thread))
		return time <= d->q->end;

	print_event(d, event, thread, time);
	return !ferror(stdout);
}

/* Unless the recorder has stated a trace's bounds, it takes a whole reading to find them. */
static bool place_window(struct question *q, const struct model *model,
			 GError **error)
{
	const struct trace_facts *facts = &model->facts;
	struct model *whole;
	bool is_placed;
	int permille;

	if ((facts->start >= 0 && facts->is_summed_up) ||
	    !wall_is_known(&facts->wall) ||
	    (!wall_is_typed(q->typed_start) && !wall_is_typed(q->typed_end)))
		return scope_place_window(q, facts, error);
	if (!g_file_test(*q->files, G_FILE_TEST_IS_REGULAR))
		return fail_with(
			error, ESPIPE,
			"this trace must be read twice to find a time of day in it, so save it to a file first");

	whole = model_load(&(struct load_config){ q->files, &permille,
						  .machine =
							  machine_name(model) },
			   error);
	if (!whole)
		return false;
	is_placed = scope_place_window(q, &whole->facts, error);
	model_free(whole);
	return is_placed;
}

static void replay(struct dump *d, struct reader *reader)
{
	struct model *model = d->model;
	g_autofree char *unread = NULL;

	d->tracker = tracker_new(model, reader);
	d->waits = wait_table_new(d->tracker);
	d->has_old_states =
		states_are_old(model_text(model, model->facts.release));
	d->matcher = matcher_begin(&d->q->filter, model->names);
	reader_replay(reader, take, d);
	/* A replay that ends early has not met every cgroup. */
	if (!d->q->typed_end && !ferror(stdout))
		scope_warn(d->q, model);
	unread = trace_facts_unread(&model->facts);
	if (unread)
		say("warning: %s", unread);
	matcher_end(&d->matcher);
	wait_table_free(d->waits);
	tracker_free(d->tracker);
}

/* One machine after another, or only @chosen if that is set. */
static void dump_fleet(struct question *q, const GPtrArray *fleet,
		       const GPtrArray *readers, const struct model *chosen,
		       GError **error)
{
	g_autoptr(GPtrArray) globs =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	g_autofree bool *has_matched = g_new0(bool, q->events->len);
	const char *pattern;
	struct model *model;

	for_each_of(pattern, q->events, 0)
		g_ptr_array_add(globs, catalog_expand(pattern));
	for_each_of(model, fleet, 0) {
		if (chosen && model != chosen)
			continue;
		question_warn(q, model);
		scope_place_pids(q, model);
		if (!place_window(q, model, error))
			return;
		replay(&(struct dump){ q, model, .globs = globs,
				       .has_matched = has_matched },
		       readers->pdata[model_at]);
	}
	if (!ferror(stdout))
		warn_of_names(q, has_matched);
}

static int answer(struct question *q)
{
	g_autoptr(GPtrArray) readers = NULL;
	const struct model *chosen = NULL;
	GError *error = NULL;
	int permille;
	struct model *host =
		model_open(splice_read, q->files, &permille, &readers, &error);

	if (host && q->machine)
		chosen = fleet_find(host->fleet, q->machine, &error);
	if (host && !error)
		dump_fleet(q, host->fleet, readers, chosen, &error);
	g_clear_pointer(&host, model_free);
	return error ? report(error) : EXIT_SUCCESS;
}

const struct verb dump_verb = {
	.name = "dump",
	.summary = "print a trace's events, in order of time",
	.help = "usage: ringside dump [FILE]... [OPTION...]\n\n"
		"Prints each event on a line: seconds from the start, CPU, task, name, fields.\n\n"
		"  -e, --events LIST       as for record; or types such as syscall, or classes such as %file\n"
		"  -C, --cpu CPUS          such as 0,2-3\n" FILTERS_HELP
		"      --json              one object a line\n",
	.run = question_ask,
	.options = { ASK_JSON, ASK_PID, ASK_COMM, ASK_CGROUP, ASK_START,
		     ASK_END, ASK_EVENTS, ASK_CPU },
	.answer = answer,
};
