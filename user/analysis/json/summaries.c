// SPDX-License-Identifier: GPL-2.0-only
/* The summaries of system calls and of functions, as JSON. */

#include "analysis/json/describe.h"

static json_t *describe_times(const struct call_times *times)
{
	json_t *to = json_object();

	json_put_text(to, "name", times->name);
	json_put_number(to, "count", times->count);
	json_put_number(to, "errors", times->errors);
	json_put_number(to, "unfinished", times->unfinished);
	json_put_number(to, "total_ns", times->total);
	json_put_number(to, "mean_ns", times->mean);
	json_put_number(to, "median_ns", times->median);
	json_put_number(to, "p90_ns", times->p90);
	json_put_number(to, "p99_ns", times->p99);
	json_put_number(to, "worst_ns", times->worst);
	return to;
}

static json_t *describe_error(const struct call_error *error)
{
	json_t *to = json_object();

	json_put_text(to, "name", error->name);
	json_put_text(to, "error", error->error);
	json_put_text(to, "path", error->path);
	json_put_number(to, "count", error->count);
	json_put_number(to, "total_ns", error->total);
	return to;
}

json_t *describe_calls(const struct call_summary *summary, unsigned int top)
{
	json_t *to = json_object();
	json_t *calls = json_put(to, "syscalls", json_array());
	json_t *errors = json_put(to, "errors", json_array());

	for (unsigned int i = 0; i < MIN(summary->calls->len, top); i++)
		json_array_append_new(calls,
				      describe_times(summary->calls->pdata[i]));
	for (unsigned int i = 0; i < MIN(summary->errors->len, top); i++)
		json_array_append_new(
			errors, describe_error(summary->errors->pdata[i]));
	json_put(to, "total", describe_times(&summary->sum));
	return to;
}

static json_t *describe_list(const GPtrArray *costs, unsigned int top)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < MIN(costs->len, top); i++) {
		const struct cost *cost = costs->pdata[i];
		json_t *to = json_object();

		if (cost->line) {
			json_put_number(to, "line", (json_int_t)cost->line);
		} else {
			json_put_text(to, "function", cost->function);
			json_put_text(to, "file", cost->file);
			json_put_text(to, "source", cost->source);
		}
		json_put_number(to, "self", cost->self);
		json_put_number(to, "total", cost->total);
		if (cost->lines)
			json_put(to, "lines", describe_list(cost->lines, top));
		json_array_append_new(list, to);
	}
	return list;
}

json_t *describe_costs(const struct profile *profile, const struct costs *costs,
		       unsigned int top)
{
	json_t *to = json_object();

	json_put_text(to, "profile", weighing_name(profile->weighing));
	json_put_text(to, "unit", profile->unit);
	json_put_number(to, "total", profile->total);
	json_put_number(to, "count", profile->count);
	json_put(to, "functions", describe_list(costs->functions, top));
	json_put(to, "notes", json_text_list(profile->notes));
	return to;
}
