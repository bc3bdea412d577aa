// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "cli/ask/summaries.h"
#include "cli/ask/table.h"

#define ROWS_DEFAULT 15
#define FUNCTION_WIDTH 44

static void note_error(const struct model *model, struct remark *note,
		       const void *row)
{
	const struct call_error *error = row;

	remark_add(note, "%-13s %s", error->error, error->path);
}

static void note_function(const struct model *model, struct remark *note,
			  const void *row)
{
	const struct cost *cost = row;
	const struct cost *line = cost->lines->len ? cost->lines->pdata[0] :
						     NULL;
	g_autofree char *file =
		g_path_get_basename(line ? line->source : cost->file);

	if (line)
		remark_add(note, "%s:%" PRIu64, file, line->line);
	else if (*cost->file)
		remark_add(note, "%s", file);
}

static void note_line(const struct model *model, struct remark *note,
		      const void *row)
{
	const struct cost *line = row;

	remark_add(note, "%s:%" PRIu64, line->source, line->line);
}

/* clang-format off */
static const struct table
calls = { "System calls", BY_NAME, .name_width = 22, .columns = {
	COLUMN("share", SHARE, call_times, total),
	COLUMN("total", DURATION, call_times, total),
	COLUMN("calls", EXACT, call_times, count),
	COLUMN("errors", EXACT, call_times, errors),
	COLUMN("median", DURATION, call_times, median),
	COLUMN("p90", DURATION, call_times, p90),
	COLUMN("p99", DURATION, call_times, p99),
	COLUMN("worst", DURATION, call_times, worst) } },
errors = { "Errors", BY_NAME, .name_width = 22, .columns = {
	COLUMN("calls", EXACT, call_error, count),
	COLUMN("total", DURATION, call_error, total) },
	"error         path", note_error },
costs_table = { .subject = BY_NAME, .name_width = FUNCTION_WIDTH, .columns = {
	COLUMN("self", SHARE, cost, self), COLUMN("", COUNT, cost, self),
	COLUMN("total", SHARE, cost, total), COLUMN("", COUNT, cost, total) },
	"hottest line, or file", note_function };
/* clang-format on */

static void add_ranking(struct screen *s, const GPtrArray *list,
			const struct table *table)
{
	screen_table(s, list, table);
	if (list->len > s->rows)
		screen_format(s, "  and %zu more; --top shows them",
			      list->len - s->rows);
}

void print_calls(const struct model *model, const struct call_summary *summary,
		 int64_t top)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct call_times *sum = &summary->sum;
	struct screen s = { model, text,
			    .rows = top < 0 ? SIZE_MAX : (size_t)top,
			    .whole = sum->total };

	screen_format(&s,
		      "%" PRId64
		      " system calls took %s, with their waits; %" PRId64
		      " failed",
		      sum->count, format_duration(sum->total).text,
		      sum->errors);
	if (sum->unfinished)
		screen_format(&s,
			      "%" PRId64
			      " were not seen to return, and are in no time",
			      sum->unfinished);
	add_ranking(&s, summary->calls, &calls);
	s.rows = top < 0 ? ROWS_DEFAULT : top;
	add_ranking(&s, summary->errors, &errors);
	fputs(text->str, stdout);
}

static void add_heading(struct screen *s, const struct profile *profile,
			enum unit unit)
{
	const char *note;

	if (unit == UNIT_BYTES)
		screen_format(s, "%s %s", format_size(profile->total).text,
			      profile->weighing == WEIGH_PEAK ?
				      "held, at each process's peak" :
				      "allocated and not freed");
	else if (unit == UNIT_COUNT)
		screen_format(s, "%s %s, in %" PRId64 " samples",
			      format_count(profile->total).text, profile->unit,
			      profile->count);
	else
		screen_format(s,
			      profile->weighing == WEIGH_WAITS ?
				      "%s off the CPU, in %" PRId64 " waits" :
				      "%s on the CPU, in %" PRId64 " samples",
			      format_duration(profile->total).text,
			      profile->count);
	for_each_of(note, profile->notes, 0)
		screen_format(s, "  %s", note);
}

/* Those with no cost of their own are only in the ranking by total. */
static GPtrArray *with_self_cost(const GPtrArray *ranked)
{
	GPtrArray *list = g_ptr_array_new();
	struct cost *cost;

	for_each_of(cost, ranked, 0)
		if (cost->self)
			g_ptr_array_add(list, cost);
	return list;
}

void print_costs(const struct profile *profile, const struct costs *costs,
		 int64_t top)
{
	g_autoptr(GPtrArray) by_self = with_self_cost(costs->functions);
	g_autoptr(GPtrArray)
		by_total = g_ptr_array_copy(costs->functions, NULL, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	struct screen s = { profile->model, text,
			    .rows = top < 0 ? ROWS_DEFAULT : top,
			    .whole = profile->total };
	struct table table = costs_table;
	enum unit unit = !strcmp(profile->unit, "bytes")       ? UNIT_BYTES :
			 !strcmp(profile->unit, "nanoseconds") ? UNIT_DURATION :
								 UNIT_COUNT;

	table.columns[1].unit = table.columns[3].unit = unit;
	g_ptr_array_sort(by_total, costs_by_total);
	add_heading(&s, profile, unit);

	table.title = "Functions by self cost";
	add_ranking(&s, by_self, &table);
	table.title = "Functions by total cost";
	add_ranking(&s, by_total, &table);
	table.title = "Hottest lines";
	table.note_title = "line";
	table.note = note_line;
	add_ranking(&s, costs->lines, &table);
	if (!costs->lines->len)
		screen_line(
			&s,
			"No frame has a line; build with -g, or install the programs' debug symbols, and record again.");
	fputs(text->str, stdout);
}
