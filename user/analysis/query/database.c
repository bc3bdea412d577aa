// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/query/database.h"
#include "analysis/query/table.h"

struct database {
	sqlite3 *db;
	GStringChunk *texts;
	struct source *sources; /* a list */
	struct source *main;
};

/* clang-format off */
static const char schema[] =
	"pragma temp_store = memory;"
	"create table stats(name, idx, severity, source, value, description, machine_id);"
	"create table _bounds(start_ts, end_ts);"
	"create view trace_bounds as select min(start_ts) as start_ts, max(end_ts) as end_ts from _bounds;"
	"create view sched_slice as select * from sched;"
	"create view args as select *, key as flat_key,"
	" coalesce(string_value, cast(coalesce(int_value, real_value) as text)) as display_value"
	" from _args;"
	"create view stack_profile_mapping as"
	" select distinct mapping as id, mapping_name as name from stack_profile_frame;"
	"create view track as select id, name, parent_name, machine_id from _track;"
	"create view thread_track as select id, name, utid from _track"
	" where utid not null and not is_counter;"
	"create view process_track as select id, name, upid from _track"
	" where upid not null and not is_counter;"
	"create view cpu_track as select id, name, cpu, machine_id from _track"
	" where cpu not null and not is_counter;"
	"create view counter_track as select id, name, parent_name, unit, machine_id from _track"
	" where is_counter;"
	"create view thread_counter_track as select id, name, unit, utid from _track"
	" where utid not null and is_counter;"
	"create view process_counter_track as select id, name, unit, upid from _track"
	" where upid not null and is_counter;"
	"create view cpu_counter_track as select id, name, unit, cpu, machine_id from _track"
	" where cpu not null and is_counter;"
	"create view thread_slice as select slice.*, thread_track.name as track_name, utid, tid,"
	" thread.name as thread_name, is_main_thread, upid, pid, process.name as process_name"
	" from slice join thread_track on track_id = thread_track.id"
	" join thread using (utid) join process using (upid);";
/* clang-format on */

static void execute(sqlite3 *db, char *sql)
{
	if (sqlite3_exec(db, sql, NULL, NULL, NULL))
		g_error("cannot set up the tables: %s", sqlite3_errmsg(db));
	sqlite3_free(sql);
}

static void add_stat(sqlite3 *db, const struct model *model, const char *name,
		     int cpu, const char *severity, int64_t value,
		     const char *description)
{
	execute(db,
		sqlite3_mprintf(
			"insert into stats values (%Q, nullif(%d, -1), %Q, 'trace', %lld, %Q, %u)",
			name, cpu, severity, (long long)value, description,
			model->index));
}

static void add_stats(sqlite3 *db, const struct model *model)
{
	const struct trace_facts *facts = &model->facts;
	g_autofree int64_t *lost = g_new0(int64_t, facts->cpus + 1);
	const struct slice *slice;
	const char *warning;

	for_each_of(slice, model->slices, 1)
		if (slice->sort == SLICE_LOSS && slice->cpu >= 0)
			lost[slice->cpu] =
				MIN(lost[slice->cpu] +
					    CLAMP(slice->value, 1, TIME_MAX),
				    TIME_MAX);
	for (int cpu = 0; cpu < (int)facts->cpus; cpu++) {
		add_stat(db, model, "ftrace_cpu_has_data_loss", cpu,
			 "data_loss", !!lost[cpu], NULL);
		add_stat(db, model, "lost_events", cpu, "data_loss", lost[cpu],
			 NULL);
	}
	add_stat(db, model, "events", -1, "info", (int64_t)facts->events, NULL);
	for_each_of(warning, facts->warnings, 0)
		add_stat(db, model, "warning", -1,
			 warning_at < facts->nr_flaws ? "data_loss" : "info", 1,
			 warning);
	execute(db, sqlite3_mprintf(
			    "insert into _bounds select %lld, %lld where %d",
			    (long long)facts->start, (long long)facts->end,
			    facts->events > 0));
}

/* The pragmas that are left only describe the tables. */
static int authorize(void *data, int action, const char *name,
		     const char *argument, const char *schema_name,
		     const char *view)
{
	if (action == SQLITE_PRAGMA)
		return g_regex_match_simple(
			       "^table_(x?info|list)$|^(module|function)_list$",
			       name, G_REGEX_CASELESS | G_REGEX_RAW, 0) ?
			       SQLITE_OK :
			       SQLITE_DENY;
	return action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

static void confine(sqlite3 *db)
{
	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, true, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, false,
			  NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false,
			  NULL);
	sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
	sqlite3_set_authorizer(db, authorize, NULL);
}

static void add_sources(struct database *d, const struct model *model,
			bool has_fleet, struct gathering *gathering)
{
	for (unsigned int i = model->fleet->len; i--;) {
		const struct model *each = model->fleet->pdata[i];
		struct source source = { d->sources, each,
					 gathering_of(gathering, each),
					 .texts = d->texts };

		if (has_fleet || each == model)
			d->sources = g_memdup2(&source, sizeof(source));
		if (each == model)
			d->main = d->sources;
	}
	g_assert(d->main);
}

struct database *database_new(const struct model *model, bool has_fleet,
			      struct gathering *gathering,
			      const struct report_query *subject)
{
	static const char *kept_modules[] = { "json_each", "json_tree", NULL };
	const struct table *const all[] = { task_tables, slice_tables,
					    counter_tables, stack_tables };
	struct database *d = g_new0(struct database, 1);

	d->texts = g_string_chunk_new(4096);
	add_sources(d, model, has_fleet, gathering);
	d->main->subject = subject;
	/* Counting takes a lock for each row that is sorted. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
	if (sqlite3_open_v2(":memory:", &d->db,
			    SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
		g_error("cannot open a database in memory");

	sqlite3_drop_modules(d->db, kept_modules);
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
		tables_register(d->db, all[i], d->sources);
	args_register(d->db, d->sources);
	execute(d->db, sqlite3_mprintf("%s", schema));
	for (const struct source *each = d->sources; each; each = each->next)
		add_stats(d->db, each->model);
	confine(d->db);
	return d;
}

void database_free(struct database *d)
{
	sqlite3_close(d->db);
	while (d->sources) {
		g_autofree struct source *source = d->sources;

		d->sources = source->next;
		g_clear_pointer(&source->report, report_free);
		g_free(source->frames);
		for (int cpu = 0; cpu < CPUS_MAX; cpu++)
			g_free(source->runs_by_thread[cpu]);
	}
	g_string_chunk_free(d->texts);
	g_free(d);
}

static const char *advice_on(const char *statement, int code)
{
	if (code == SQLITE_AUTH)
		return "; a query only reads the trace";
	if (g_regex_match_simple("^(include|create( or replace)?)\\s+perfetto",
				 statement, G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return "; this is plain SQLite, without Perfetto's modules and statements";
	return "";
}

bool database_run(struct database *d, const char *sql, rows_taker *take,
		  void *data, const char **place, GError **error)
{
	for (const char *rest = sql; *rest;) {
		const char *start = rest + strspn(rest, " \t\r\n");
		sqlite3_stmt *statement;
		int code =
			sqlite3_prepare_v2(d->db, start, -1, &statement, &rest);
		int offset = code ? sqlite3_error_offset(d->db) : 0;

		if (statement)
			code = take(statement, data);
		if (code != SQLITE_OK && code != SQLITE_DONE &&
		    code != SQLITE_ROW) {
			*place = start + strnlen(start, MAX(offset, 0));
			(void)fail_with(error, EINVAL, "%s%s",
					sqlite3_errmsg(d->db),
					advice_on(start, code));
		}
		sqlite3_finalize(statement);
		if (*error)
			return false;
	}
	return true;
}

const GPtrArray *database_notes(const struct database *d)
{
	return d->main->report ? d->main->report->notes : NULL;
}
