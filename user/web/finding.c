// SPDX-License-Identifier: GPL-2.0-only
/* The routes that turn a name, a task or a time into a place on the timeline. */

#include "web/call.h"

#define HITS_MAX 100
/* A search for a text leaves out the profiles, which have a search of their own. */
#define SEARCHED ((1U << HIT_SAMPLED) - 1)

static struct search search_in_window(struct call *c, unsigned int kinds)
{
	struct report_query window = call_window(c, 0);

	return (struct search){ c->model, kinds,
				.from = c->model->facts.start + window.start,
				.to = c->model->facts.start + window.end };
}

json_t *answer_search(struct call *c)
{
	g_autofree bool *names =
		search_names(c->model->names, call_text(c, "text"));
	struct search search = search_in_window(c, SEARCHED);
	json_t *answer = json_object(),
	       *list = json_put(answer, "things", json_array());
	g_autoptr(GPtrArray) hits = NULL;
	const struct slice *match = NULL;
	unsigned int listed[NR_HIT_KINDS] = {};
	const struct hit *hit;
	uint64_t number = 0;

	g_ascii_string_to_unsigned(call_text(c, "text"), 10, 0, INT32_MAX,
				   &number, NULL);
	search.names = names;
	search.number = number;
	hits = search_run(&search);
	for_each_of(hit, hits, 0)
		if (listed[hit->kind]++ < HITS_MAX)
			json_array_append_new(list,
					      describe_hit(c->model, hit));
	json_put_number(answer, "unlisted",
			(json_int_t)(hits->len - json_array_size(list)));

	json_put_number(answer, "count",
			(json_int_t)search_slices(&search,
						  call_number(c, "index", 0,
							      INT32_MAX, 0),
						  &match));
	if (match)
		json_put(answer, "match",
			 describe_detail(c->model,
					 inspect_slice(c->model, match)));
	return answer;
}

/* Of kinds between commas. */
static unsigned int kinds_of(struct call *c)
{
	g_auto(GStrv) names = g_strsplit(call_text(c, "kind"), ",", -1);
	unsigned int kinds = *names ? 0 : 1U << HIT_THREAD | 1U << HIT_PROCESS;

	for (char **name = names; *name; name++)
		kinds |= 1U << hit_kind_find(*name);
	if (kinds >> NR_HIT_KINDS)
		call_refuse(c, "there is no such kind");
	return kinds;
}

static struct detail locate_best(struct call *c)
{
	g_autofree bool *names = g_new0(bool, c->model->names->texts->len);
	struct search search = search_in_window(c, kinds_of(c));
	const struct hit *hit, *best = NULL;
	g_autoptr(GPtrArray) hits = NULL;

	/* The page has each name as valid UTF-8, which it need not have been. */
	for (uint32_t id = 1; id < c->model->names->texts->len; id++) {
		const char *name = model_text(c->model, id);
		g_autoptr(json_t) valid = g_utf8_validate(name, -1, NULL) ?
						  NULL :
						  json_text(name);

		names[id] = !strcmp(json_string_value(valid) ?: name,
				    call_text(c, "name"));
	}
	search.names = names;
	search.thread = call_entry(c, "itid", c->model->threads);
	search.process = search.thread ?
				 NULL :
				 call_entry(c, "ipid", c->model->processes);
	hits = search_run(&search);
	for_each_of(hit, hits, 0)
		if (!best || hit->rank > best->rank)
			best = hit;
	return best ? hit_inspect(c->model, best) : (struct detail){};
}

static const struct track *runs_of(struct call *c, int64_t cpu)
{
	const struct track *track;

	for_each_of(track, c->model->tracks, 1)
		if (track->key.kind == KIND(cpu_data) && track->key.cpu == cpu)
			return track;
	return NULL;
}

json_t *answer_locate(struct call *c)
{
	const struct model *model = c->model;
	int64_t start =
		model->facts.start + call_number(c, "time", 0, TIME_MAX, 0);
	int64_t end = start + call_number(c, "duration", 0, TIME_MAX, 0);
	struct thread *thread = call_entry(c, "itid", model->threads);
	const struct track *track =
		call_entry(c, "track", model->tracks) ?:
			runs_of(c, call_number(c, "cpu", 0, CPUS_MAX, -1));

	if (*call_text(c, "time") && track)
		return describe_detail(model,
				       inspect_near(model, track, start, end));
	if (*call_text(c, "time") && thread)
		return describe_detail(model, inspect_thread(model, thread,
							     start, end));
	if (track)
		return describe_detail(model, inspect_next(model, track, start,
							   model->facts.end));
	return describe_detail(model, locate_best(c));
}
