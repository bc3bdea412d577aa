// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "analysis/query/database.h"
#include "cli/ask/question.h"
#include "cli/ask/results.h"
#include "cli/text.h"

#define SQL_MAX (1U << 20)
/* Of the line that has a mistake, so much is shown on each side. */
#define CONTEXT 50

static char *read_input(const struct question *q, GError **error)
{
	g_autofree char *sql = NULL;
	size_t size;

	if (g_strv_contains(q->files, "-") ||
	    (!q->word && isatty(STDIN_FILENO))) {
		(void)misuse(
			error,
			"query needs SQL, such as 'select name from thread'; see 'ringside help query'");
		return NULL;
	}
	sql = g_malloc0(SQL_MAX + 2);
	size = fread(sql, 1, SQL_MAX + 1, stdin);
	if (size <= SQL_MAX && strlen(sql) == size)
		return g_steal_pointer(&sql);
	(void)misuse(error,
		     "standard input is not UTF-8 text of at most 1 MiB");
	return NULL;
}

/* The last word is the SQL, unless it can only be one more trace. */
static char *take_sql(struct question *q, GError **error)
{
	const char *word = q->word;
	char *sql;

	if (word && g_str_has_suffix(word, ".sql") && !access(word, F_OK)) {
		(void)misuse(error, "give a file of SQL as standard input: <%s",
			     word);
		return NULL;
	}
	if (word && strcmp(word, "-") != 0 &&
	    (!access(word, F_OK) || !strpbrk(word, " \t\n(*")))
		question_add_file(q, g_steal_pointer(&q->word));
	sql = q->word && strcmp(word, "-") != 0 ? g_strdup(word) :
						  read_input(q, error);

	if (!sql || sql[strspn(sql, " \t\r\n;")])
		return sql;
	g_free(sql);
	(void)misuse(error, "the SQL is empty; see 'ringside help query'");
	return NULL;
}

static void point_at(const char *sql, const char *place, const char *message)
{
	const char *start = place;
	g_autofree char *before = NULL;
	g_autofree char *shown = NULL;
	unsigned int line = 1;

	while (start > sql && start[-1] != '\n')
		start--;
	for (const char *pos = sql; pos < start; pos++)
		line += *pos == '\n';
	say("line %u, column %td: %s", line, place - start + 1, message);

	start = MAX(place - start, CONTEXT) - CONTEXT + start;
	before = g_strdelimit(g_strndup(start, place - start), "\t", ' ');
	shown = printable(before);
	say("  %s%.*s", before, (int)MIN(strcspn(place, "\r\n"), CONTEXT),
	    place);
	say("  %*s^", (int)g_utf8_strlen(shown, -1), "");
}

static int run(const struct question *q, const struct model *model,
	       struct gathering *gathering, const char *sql)
{
	struct report_query subject = { q->filter, q->start, q->end, .top = 1,
					.slices = q->slices };
	struct database *database =
		database_new(model, !q->machine, gathering, &subject);
	rows_taker *print = q->json ? print_json_rows :
			    q->form ? print_csv :
				      print_aligned;
	g_autoptr(GError) error = NULL;
	const char *place, *note;

	if (!database_run(database, sql, print, model->facts.warnings, &place,
			  &error))
		point_at(sql, place, error->message);
	if (database_notes(database))
		for_each_of(note, database_notes(database), 0)
			say("%s", note);
	else if (filter_is_set(&q->filter) || q->slices || q->typed_start ||
		 q->typed_end)
		say("warning: filters only choose the subject of critical_path, and so were not applied");
	database_free(database);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int answer(struct question *q)
{
	g_autofree char *sql = NULL;
	int status = EXIT_FAILURE;
	struct gathering gathering;
	GError *error = NULL;
	struct model *model;

	if (q->json && q->form)
		(void)misuse(&error, "choose either --csv or --json");
	else
		sql = take_sql(q, &error);
	if (!sql)
		return report(error);

	gathering = gathering_begin(sql);
	q->watch = gathering_watch;
	q->watcher = &gathering;
	q->reads_fleet = true;
	model = question_load(q);
	if (model) {
		question_warn_of_losses(q, model);
		status = run(q, model, &gathering, sql);
		model_free(model);
	}
	gathering_end(&gathering);
	return status;
}

const struct verb query_verb = {
	.name = "query",
	.summary = "ask a trace in SQL",
	.help = "usage: ringside query [FILE]... SQL [OPTION...]\n\n"
		"Without SQL, or with -, it is read from standard input. It is SQLite's, with\n"
		"Perfetto's tables: sched, thread, process, thread_state, slice, counter, the\n"
		"tracks, args, ftrace_event, perf_sample, the stack profiles and stats. Ours are\n"
		"wait, critical_path, syscall and file_io. 'pragma table_info(wait)' lists columns.\n\n"
		"      --csv\n"
		"      --json\n\n"
		"These choose the subject of critical_path, as for report:\n" FILTERS_HELP
		"      --slice GLOB\n",
	.run = question_ask,
	.options = { ASK_JSON, ASK_CSV, ASK_PID, ASK_COMM, ASK_CGROUP,
		     ASK_START, ASK_END, ASK_SLICE },
	.takes_word = true,
	.answer = answer,
};
