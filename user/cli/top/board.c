// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "base/units.h"
#include "base/workload.h"
#include "cli/text.h"
#include "cli/top/board.h"

#define NAME_WIDTH 16
#define CGROUP_WIDTH 28

#define PUT g_string_append_printf

GPtrArray *board_summary(const struct activity *a, int64_t lost_in_all)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%T");
	const char *warning;

	g_ptr_array_add(
		lines, g_strdup_printf("%s  %s on %u CPU%s; %s events, %" PRId64
				       " lost (%" PRId64 " in all)",
				       time, format_duration(a->duration).text,
				       a->cpus, a->cpus == 1 ? "" : "s",
				       format_count(a->events).text, a->lost,
				       lost_in_all));
	for_each_of(warning, a->warnings, 0)
		g_ptr_array_add(lines, printable(warning));
	return lines;
}

char *board_heading(const struct activity_query *query)
{
	static const char *const titles[] = { "",	"RUN%",	 "CPUWAIT%",
					      "QUOTA%", "HELD%", "WORST" };
	GString *line = g_string_new(NULL);

	if (query->grouping == PER_CGROUP)
		PUT(line, "%-*s", CGROUP_WIDTH, "CGROUP");
	else
		PUT(line, "%7s %-*s",
		    query->grouping == PER_THREAD ? "TID" : "PID", NAME_WIDTH,
		    "NAME");
	for (enum ranking column = RANK_RUNNING; column < NR_RANKINGS;
	     column++) {
		g_autofree char *title =
			g_strconcat(column == query->ranking ? "*" : "",
				    titles[column], NULL);

		PUT(line, " %*s",
		    column == RANK_CPU || column == RANK_WORST ? 9 : 7, title);
	}
	return g_string_free(g_string_append(line, "  WAITS FOR"), FALSE);
}

/* A name that is too long keeps its end, which tells more. */
static void put_name(GString *line, const char *bytes, int width)
{
	g_autofree char *name = printable(*bytes ? bytes : "?");
	const char *shown = name;

	while (text_width(shown) > width - (shown != name))
		shown = g_utf8_next_char(shown);
	PUT(line, "%s%s%*s", shown != name ? "~" : "", shown,
	    width - (shown != name) - text_width(shown), "");
}

char *board_row(const struct activity *a, const struct usage *usage)
{
	g_autofree char *workload =
		usage->pid || !*usage->name ? NULL : workload_of(usage->name);
	g_autofree char *object = printable(usage->object ?: "");
	double percent = 100 / (double)MAX(a->duration, 1);
	GString *line = g_string_new(NULL);

	if (usage->pid)
		PUT(line, "%7u ", usage->tid ?: usage->pid);
	put_name(line,
		 workload && g_str_has_suffix(usage->name, workload) ?
			 workload :
			 usage->name,
		 usage->pid ? NAME_WIDTH : CGROUP_WIDTH);
	for (enum ranking column = RANK_RUNNING; column < RANK_WORST; column++)
		PUT(line, " %*.1f", column == RANK_CPU ? 9 : 7,
		    percent * (double)usage_rank(usage, column));
	PUT(line, " %9s  ",
	    usage->worst ? format_duration(usage->worst).text : "-");

	if (usage->times[STEP_UNKNOWN])
		PUT(line, "(%.0f%% unknown) ",
		    percent * (double)usage->times[STEP_UNKNOWN]);
	if (usage->longest)
		PUT(line, usage->is_held ? "%s%s%s" : "(%s%s%s)",
		    step_kind_name(usage->cause), *object ? " " : "", object);
	return g_strchomp(g_string_free(line, FALSE));
}
