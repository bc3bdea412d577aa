// SPDX-License-Identifier: GPL-2.0-only
/* The route of SQL. Each row says where on the timeline its columns point. */

#include "web/call.h"

#define ROWS_MAX 1000
#define CELL_BYTES_MAX 4096
/* SQLite asks whether to go on after so many of its steps. */
#define STEPS_BETWEEN_CHECKS 10000

struct results {
	struct call *call;
	json_t *answer;
};

/* The last task that had the number by @time. */
static const struct thread *thread_by_tid(const struct model *model,
					  int64_t tid, int64_t time)
{
	const struct thread *thread, *found = NULL;

	for_each_of(thread, model->threads, 1)
		if (thread->tid == tid && (!found || thread->start <= time))
			found = thread;
	return found;
}

static int64_t number_in(sqlite3_stmt *row, const char *name)
{
	for (int i = 0; i < sqlite3_column_count(row); i++)
		if (sqlite3_column_type(row, i) == SQLITE_INTEGER &&
		    !g_ascii_strcasecmp(sqlite3_column_name(row, i), name))
			return sqlite3_column_int64(row, i);
	return -1;
}

static void put_id(json_t *place, const char *key, const struct model *model,
		   const GPtrArray *table, int64_t id)
{
	id /= (int64_t)model->fleet->len;
	if (id > 0 && id < table->len)
		json_put_number(place, key, id);
}

/* It has the parameters of the route "locate". Null if the row points nowhere. */
static json_t *place_of(const struct model *model, sqlite3_stmt *row)
{
	int64_t time = number_in(row, "ts"), tid = number_in(row, "tid");
	int64_t until = time < 0 ? TIME_MAX : time, pid = number_in(row, "pid");
	const struct thread *thread =
		tid > 0 ? thread_by_tid(model, tid, until) : NULL;
	const struct thread *leader =
		pid > 0 ? thread_by_tid(model, pid, until) : NULL;
	g_autoptr(json_t) place = json_object();

	if (thread)
		json_put_number(place, "itid", thread->id);
	if (leader)
		json_put_number(place, "ipid", leader->process->id);
	put_id(place, "itid", model, model->threads, number_in(row, "utid"));
	put_id(place, "ipid", model, model->processes, number_in(row, "upid"));
	put_id(place, "track", model, model->tracks,
	       number_in(row, "track_id"));
	if (!json_object_get(place, "itid") && number_in(row, "cpu") >= 0 &&
	    number_in(row, "cpu") < model->facts.cpus)
		json_put_number(place, "cpu", number_in(row, "cpu"));
	if (time >= model->facts.start && time <= model->facts.end) {
		json_put_number(place, "time", time - model->facts.start);
		json_put_number(place, "duration",
				CLAMP(number_in(row, "dur"), 0,
				      model->facts.end - time));
	}
	return json_object_size(place) ? g_steal_pointer(&place) : json_null();
}

/* Numbers are sent as text, since a page's own lose digits past 2^53. */
static json_t *cells_of(sqlite3_stmt *row)
{
	json_t *cells = json_array();

	for (int i = 0; i < sqlite3_column_count(row); i++) {
		const char *text = (const char *)sqlite3_column_text(row, i);
		g_autofree char *cut = text && strlen(text) > CELL_BYTES_MAX ?
					       g_strdup_printf("%.*s\u2026",
							       CELL_BYTES_MAX,
							       text) :
					       NULL;

		json_array_append_new(cells, text ? json_text(cut ?: text) :
						    json_null());
	}
	return cells;
}

static int is_abandoned(void *flag)
{
	return g_atomic_int_get((int *)flag);
}

/* The answer is that of the last statement. */
static int take_rows(sqlite3_stmt *statement, void *data)
{
	const struct results *results = data;
	json_t *columns = json_put(results->answer, "columns", json_array());
	json_t *rows = json_put(results->answer, "rows", json_array()), *place;
	sqlite3 *db = sqlite3_db_handle(statement);
	int code;

	for (int i = 0; i < sqlite3_column_count(statement); i++)
		json_array_append_new(
			columns, json_text(sqlite3_column_name(statement, i)));

	sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, is_abandoned,
				 (void *)results->call->request->is_abandoned);
	while ((code = sqlite3_step(statement)) == SQLITE_ROW &&
	       json_array_size(rows) < ROWS_MAX) {
		/* Asking for a number's text changes its type, so the place comes first. */
		place = place_of(results->call->model, statement);
		json_array_append_new(rows,
				      json_pack("{so so}", "place", place,
						"cells", cells_of(statement)));
	}
	sqlite3_progress_handler(db, 0, NULL, NULL);
	json_put(results->answer, "goes_on", json_boolean(code == SQLITE_ROW));
	return code;
}

json_t *answer_sql(struct call *c)
{
	static const struct report_query subject = { .end = TIME_MAX,
						     .top = 1 };
	struct results results = { c,
				   json_pack("{s[] s[]}", "columns", "rows") };
	const char *sql = call_text(c, "text"), *place = sql;
	g_autoptr(GError) error = NULL;
	struct site *site = c->site;

	site->database = site->database ?:
				 database_new(c->model, false, site->gathering,
					      &subject);
	if (gathering_needs_events(sql))
		(void)misuse(
			&error,
			"the page does not keep ftrace_event; ask 'ringside query' for that");
	else
		database_run(site->database, sql, take_rows, &results, &place,
			     &error);

	if (error) {
		json_put_text(results.answer, "error", error->message);
		json_put_text(results.answer, "rest", place);
	}
	if (strcasestr(sql, "critical_path") && database_notes(site->database))
		json_put(results.answer, "notes",
			 json_text_list(database_notes(site->database)));
	return results.answer;
}
