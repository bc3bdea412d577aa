// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/read/hash.h"
#include "analysis/report/calls.h"
#include "analysis/report/survey.h"
#include "calls/table.h"
#include "wire/vocabulary.h"

#define ERRNO_MAX 4095

DEFINE_KEY(error, offsetof(struct call_error, count))

/* The kernel's raw events have only the result. */
const char *call_error_of(const struct model *model, const struct slice *call)
{
	int64_t result = slice_number(model, call, ARG_RESULT);

	return result < 0 && result >= -ERRNO_MAX ? error_name((int)-result) :
						    "";
}

const char *call_path_of(const struct model *model, const struct slice *call)
{
	uint32_t file = 0;

	slice_for_each_arg(arg, model, call) {
		const char *key = model_text(model, arg->key);

		if (arg->type != VALUE_TEXT || !arg->bits)
			continue;
		if (call_key_is_string(key))
			return model_text(model, arg->bits);
		if (!file && g_str_has_suffix(key, SUFFIX_FILE))
			file = arg->bits;
	}
	return model_text(model, file);
}

static void free_times(void *data)
{
	struct call_times *times = data;

	g_array_unref(times->lengths);
	g_free(times);
}

/* -1 if it is unknown. A slice that began before its file is shorter than its call. */
static int64_t length_of(const struct model *model, const struct slice *call)
{
	if (call->end < 0)
		return -1;
	return call->began_earlier ? slice_number(model, call, ARG_LATENCY) :
				     call->end - call->start;
}

static void add_call(struct call_times *times, int64_t length, bool has_failed)
{
	times->count++;
	times->errors += has_failed;
	times->unfinished += length < 0;
	if (length >= 0) {
		accumulate(&times->total, length);
		g_array_append_val(times->lengths, length);
	}
}

static void keep_longest(const struct model *model,
			 const struct slice **longest, const struct slice *call)
{
	if (!*longest || length_of(model, call) > length_of(model, *longest))
		*longest = call;
}

static struct call_times times_of(const char *name)
{
	return (struct call_times){
		name, .lengths = g_array_new(FALSE, FALSE, sizeof(int64_t))
	};
}

static void *row_for(GHashTable *known, GPtrArray *list, const void *like,
		     size_t size)
{
	void *row = g_hash_table_lookup(known, like);

	if (!row)
		g_hash_table_add(known, row = list_add(list, like, size));
	return row;
}

static int ascending(const void *a, const void *b)
{
	int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;

	return (first > second) - (first < second);
}

/* By nearest rank. */
static int64_t percentile(const GArray *sorted, uint64_t percent)
{
	return g_array_index(sorted, int64_t,
			     (sorted->len * percent + 99) / 100 - 1);
}

static void rank_lengths(struct call_times *times)
{
	if (!times->lengths->len)
		return;
	g_array_sort(times->lengths, ascending);
	times->mean = times->total / times->lengths->len;
	times->median = percentile(times->lengths, 50);
	times->p90 = percentile(times->lengths, 90);
	times->p99 = percentile(times->lengths, 99);
	times->worst = percentile(times->lengths, 100);
}

static int by_total(const void *a, const void *b)
{
	return ascending(&(*(struct call_times *const *)b)->total,
			 &(*(struct call_times *const *)a)->total);
}

static int by_count(const void *a, const void *b)
{
	return ascending(&(*(struct call_error *const *)b)->count,
			 &(*(struct call_error *const *)a)->count);
}

static void gather(const struct survey *s, struct call_summary *summary)
{
	g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) errors = g_hash_table_new(hash_error, same_error);
	const struct slice *call;

	for_each_of(call, s->model->slices, 1) {
		struct call_error like = { .name = model_text(s->model,
							      call->name) };
		struct call_error *error;
		struct call_times *times;
		int64_t length;

		if (call->sort != SLICE_SYSCALL || !slice_is_surveyed(s, call))
			continue;
		times = g_hash_table_lookup(calls, like.name);
		if (!times) {
			times = ADD_ROW(summary->calls, struct call_times,
					.name = NULL);
			*times = times_of(like.name);
			g_hash_table_insert(calls, (void *)like.name, times);
		}

		length = length_of(s->model, call);
		like.error = call_error_of(s->model, call);
		add_call(times, length, *like.error);
		add_call(&summary->sum, length, *like.error);
		keep_longest(s->model, &times->longest, call);
		if (!*like.error)
			continue;
		like.path = call_path_of(s->model, call);
		error = row_for(errors, summary->errors, &like, sizeof(like));
		error->count++;
		keep_longest(s->model, &error->longest, call);
		accumulate(&error->total, MAX(length, 0));
	}
}

struct call_summary calls_summarise(const struct model *model,
				    const struct report_query *query)
{
	struct call_summary summary = {
		g_ptr_array_new_with_free_func(free_times),
		g_ptr_array_new_with_free_func(g_free), times_of("total")
	};
	struct call_times *times;
	struct survey s;

	survey_init(&s, model, query);
	gather(&s, &summary);
	survey_clear(&s);

	for_each_of(times, summary.calls, 0)
		rank_lengths(times);
	rank_lengths(&summary.sum);
	g_ptr_array_sort(summary.calls, by_total);
	g_ptr_array_sort(summary.errors, by_count);
	return summary;
}

void call_summary_clear(struct call_summary *summary)
{
	g_array_unref(summary->sum.lengths);
	g_ptr_array_unref(summary->errors);
	g_ptr_array_unref(summary->calls);
}
