// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/json/describe.h"
#include "web/api.h"

#define REPORT_TOP 8
#define STACKS_MAX 20000

/* The first error stays, and a value that is wrong reads as its default. */
struct call {
	const struct api_request *request;
	const struct model *model;
	GHashTable *parameters;
	GError *error;
};

static const char *text_of(struct call *c, const char *key)
{
	return g_hash_table_lookup(c->parameters, key) ?: "";
}

static int64_t number_of(struct call *c, const char *key, int64_t least,
			 int64_t most, int64_t usual)
{
	int64_t number = usual;

	if (*text_of(c, key) &&
	    !g_ascii_string_to_signed(text_of(c, key), 10, least, most, &number,
				      NULL)) {
		number = usual;
		if (!c->error)
			(void)misuse(&c->error,
				     "%s is not a whole number in its range",
				     key);
	}
	return number;
}

static const struct track *track_of(struct call *c)
{
	const GPtrArray *tracks = c->model->tracks;
	const struct track *track =
		tracks->pdata[number_of(c, "track", 0, tracks->len - 1, 0)];

	if (!track && !c->error)
		(void)misuse(&c->error, "a track is needed");
	return track;
}

static struct report_query window_of(struct call *c, unsigned int top)
{
	int64_t start = number_of(c, "start", 0, TIME_MAX, 0);
	int64_t length = c->model->facts.end - c->model->facts.start;

	return (struct report_query){ {},
				      start,
				      number_of(c, "end", start, TIME_MAX,
						MAX(start, length)),
				      .top = top };
}

static json_t *tracks_of(const struct model *model,
			 const struct process *process)
{
	json_t *list = json_array();
	const struct track *track;

	for_each_of(track, model->tracks, 1)
		if (track_process(track) == process && track_has_rows(track))
			json_array_append_new(list,
					      describe_track(model, track));
	return list;
}

static json_t *processes_of(const struct model *model)
{
	g_autoptr(GPtrArray) summaries = inspect_processes(model);
	const struct process_summary *each;
	json_t *list = json_array();

	for_each_of(each, summaries, 0) {
		json_t *entry =
			describe_process(json_object(), model, each->process);

		if (each->runs) {
			json_put_number(entry, "runs", each->runs->id);
			json_put_number(entry, "running_ns", each->running);
		}
		json_array_append_new(list, entry);
	}
	return list;
}

/* For each id: the name, the tid, the process's id, and the track of states or 0. */
static json_t *threads_of(const struct model *model)
{
	json_t *list = json_array();
	struct thread *thread;

	for_each_of(thread, model->threads, 0) {
		const struct track *states = inspect_states(model, thread);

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

/* Each is a CPU, a start and a duration. */
static json_t *gaps_of(const struct model *model)
{
	int64_t start = model->facts.start, end = model->facts.end;
	json_t *list = json_array();

	for (unsigned int cpu = 0; cpu < model->facts.cpus; cpu++)
		periods_for_each(gap, model->coverage.cpus[cpu].gaps, start,
				 end)
			json_array_append_new(
				list,
				json_pack("[iII]", cpu,
					  (json_int_t)MAX(gap->start - start,
							  0),
					  (json_int_t)overlap(gap->start,
							      gap->end, start,
							      end)));
	return list;
}

static json_t *detail_of(const struct model *model, const struct slice *slice)
{
	return describe_detail(model, inspect_slice(model, slice));
}

static json_t *answer_trace(struct call *c)
{
	const struct model *model = c->model;
	json_t *trace = describe_time(json_object(), model, model->facts.start,
				      model->facts.end);
	g_autofree char *file = g_path_get_basename(c->request->path);

	json_put_text(trace, "file", file);
	json_put(trace, "schema", describe_schema());
	json_put(trace, "tracks", tracks_of(model, NULL));
	json_put(trace, "processes", processes_of(model));
	json_put(trace, "threads", threads_of(model));
	json_put(trace, "gaps", gaps_of(model));
	json_put(trace, "trigger",
		 model->trigger ? detail_of(model, model->trigger) :
				  json_null());
	return trace;
}

static json_t *answer_tracks(struct call *c)
{
	const GPtrArray *processes = c->model->processes;

	return tracks_of(c->model,
			 processes->pdata[number_of(c, "ipid", 0,
						    processes->len - 1, 0)]);
}

static json_t *answer_names(struct call *c)
{
	g_auto(GStrv) ids = g_strsplit(text_of(c, "ids"), ",", -1);
	json_t *names = json_array();
	uint64_t id;

	for (char **text = ids; *text; text++)
		json_array_append_new(
			names,
			g_ascii_string_to_unsigned(
				*text, 10, 0, c->model->slices->len - 1, &id,
				NULL) && id ?
				json_text(model_text(
					c->model,
					model_slice(c->model, id)->name)) :
				json_null());
	return names;
}

static json_t *answer_detail(struct call *c)
{
	const struct track *track = track_of(c);
	int64_t time =
		c->model->facts.start + number_of(c, "time", 0, TIME_MAX, 0);
	uint32_t level = number_of(c, "lane", 0, INT32_MAX, 0);

	return track ? describe_detail(c->model, inspect_at(c->model, track,
							    level, time)) :
		       NULL;
}

static json_t *answer_search(struct call *c)
{
	const struct slice *match = NULL;
	size_t count = inspect_search(c->model, text_of(c, "text"),
				      number_of(c, "index", 0, INT32_MAX, 0),
				      &match);
	json_t *answer = json_object();

	if (match)
		json_put(answer, "match", detail_of(c->model, match));
	json_put_number(answer, "count", (json_int_t)count);
	return answer;
}

static json_t *answer_report(struct call *c)
{
	struct report_query query = window_of(c, REPORT_TOP);
	struct report *report = report_make(c->model, &query);
	json_t *answer = describe_report(report);

	report_free(report);
	return answer;
}

static json_t *answer_stacks(struct call *c)
{
	struct report_query query = window_of(c, STACKS_MAX);
	enum weighing weighing = weighing_find(text_of(c, "weight"));
	g_autoptr(GPtrArray) stacks = NULL;

	if (weighing == NR_WEIGHINGS && !c->error)
		(void)misuse(&c->error, "weight is cpu, off-cpu or heap");
	if (c->error)
		return NULL;
	stacks = report_stacks(c->model, &query, weighing);
	return describe_stacks(c->model, stacks);
}

static GBytes *answer_rows(struct call *c)
{
	struct report_query window = window_of(c, 0);
	struct row_query query = { window.start, window.end,
				   number_of(c, "width", 1, WIDTH_MAX,
					     WIDTH_DEFAULT),
				   number_of(c, "drawn", 0, 1, 0) };
	const struct track *track = track_of(c);
	GByteArray *batch = g_byte_array_new();

	if (!c->error)
		rows_of_track(c->model, track, &query, row_append, batch);
	return g_byte_array_free_to_bytes(batch);
}

static GBytes *bytes_of(json_t *value)
{
	char *text = json_dumps(value ?: json_null(),
				JSON_COMPACT | JSON_ENCODE_ANY);

	json_decref(value);
	return g_bytes_new_with_free_func(text, strlen(text), free, text);
}

static GBytes *route(struct call *c, const char **type)
{
	static const struct {
		const char *name;
		json_t *(*answer)(struct call *c);
	} routes[] = {
		{ "trace", answer_trace },   { "tracks", answer_tracks },
		{ "names", answer_names },   { "detail", answer_detail },
		{ "search", answer_search }, { "report", answer_report },
		{ "stacks", answer_stacks },
	};

	if (!strcmp(c->request->route, "rows")) {
		*type = "application/x-protobuf";
		return answer_rows(c);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
		if (!strcmp(c->request->route, routes[i].name))
			return bytes_of(routes[i].answer(c));
	(void)fail_with(&c->error, ENOENT, "there is no such route");
	return NULL;
}

GBytes *api_answer(const struct api_request *request, const char **type,
		   GError **error)
{
	g_autoptr(GHashTable) parameters = g_uri_parse_params(
		request->query, -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
	struct call c = { request, request->model, parameters, NULL };
	GBytes *body = NULL;

	*type = "application/json";
	if (!strcmp(request->route, "status"))
		return bytes_of(json_pack("{si sb}", "permille",
					  request->permille, "ready",
					  !!c.model));

	if (!c.model)
		(void)fail_with(&c.error, EAGAIN, "the trace is still loading");
	else if (!parameters)
		(void)misuse(&c.error, "the query is malformed");
	else
		body = route(&c, type);

	if (c.error) {
		g_propagate_error(error, c.error);
		g_clear_pointer(&body, g_bytes_unref);
	}
	return body;
}
