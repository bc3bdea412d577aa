// SPDX-License-Identifier: GPL-2.0-only
/* SQLite's side of a virtual table: its plans and its cursors. */

#include <math.h>

#include "analysis/query/table.h"

/* Of a table with strips. */
#define ID_COLUMN 0
#define TIME_COLUMN 1
/* For plans: how many rows a part is taken to have, if it can have several. */
#define USUAL_ROWS 1000

/* A plan is a string of these, one for each value that it is given. */
enum bound {
	BY_PART = 'p',
	BY_CPU = 'c',
	BY_ID = 'i',
	BY_THREAD = 'u',
	FROM_TIME = 'f',
	AFTER_TIME = 'a',
	TO_TIME = 't',
	BEFORE_TIME = 'b',
};

static bool is_of_time(char bound)
{
	return strchr("fatb", bound);
}

struct vtab {
	sqlite3_vtab base;
	const struct table *table;
	struct source *source;
	uint64_t keys; /* a bit for each column */
};

static int on_connect(sqlite3 *db, void *data, int argc,
		      const char *const *argv, sqlite3_vtab **base,
		      char **error)
{
	struct vtab *vtab = data;
	g_auto(GStrv) columns = g_strsplit(vtab->table->columns, ", ", -1);
	g_auto(GStrv) keys = g_strsplit(vtab->table->keys, ", ", -1);
	g_autofree char *schema =
		g_strdup_printf("create table x(%s)", vtab->table->columns);

	for (int i = 0; columns[i]; i++)
		if (g_strv_contains((const char **)keys, columns[i]))
			vtab->keys |= 1ULL << i;
	*base = &vtab->base;
	sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
	return sqlite3_declare_vtab(db, schema);
}

static int on_disconnect(sqlite3_vtab *base)
{
	return SQLITE_OK;
}

static char bound_of(const struct vtab *vtab,
		     const struct sqlite3_index_constraint *c)
{
	bool is_equal = c->op == SQLITE_INDEX_CONSTRAINT_EQ;

	if (!c->usable || c->iColumn < 0)
		return 0;
	if (is_equal && vtab->keys >> c->iColumn & 1)
		return strcmp(vtab->table->keys, "cpu") != 0 ? BY_PART : BY_CPU;
	if (is_equal && c->iColumn && c->iColumn == vtab->table->thread_column)
		return BY_THREAD;
	if (!vtab->table->strip_of || c->iColumn > TIME_COLUMN)
		return 0;
	if (c->iColumn == ID_COLUMN)
		return is_equal ? BY_ID : 0;
	return c->op == SQLITE_INDEX_CONSTRAINT_GE ? FROM_TIME :
	       c->op == SQLITE_INDEX_CONSTRAINT_GT ? AFTER_TIME :
	       c->op == SQLITE_INDEX_CONSTRAINT_LE ? TO_TIME :
	       c->op == SQLITE_INDEX_CONSTRAINT_LT ? BEFORE_TIME :
						     0;
}

/*
 * Most bounds only narrow the search, and SQLite still tests each row against them.
 * Those of time are exact, or else a subquery in one would be run again for each row.
 */
static int on_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
	const struct vtab *vtab = (void *)base;
	double parts = vtab->table->count_parts(vtab->source) + 1.0;
	double rows = vtab->table->strip_of ? USUAL_ROWS : 1;
	char plan[sizeof("pciufatb")] = "";

	for (int i = 0; i < info->nConstraint; i++) {
		char bound = bound_of(vtab, &info->aConstraint[i]);

		if (!bound || strchr(plan, bound))
			continue;
		plan[strlen(plan)] = bound;
		info->aConstraintUsage[i].argvIndex = (int)strlen(plan);
		info->aConstraintUsage[i].omit = is_of_time(bound);
		if (bound == BY_THREAD || is_of_time(bound))
			rows /= 8;
		else
			parts = 1;
		if (bound == BY_ID)
			rows = 1;
	}
	info->estimatedCost = parts * MAX(rows, 1);
	info->estimatedRows = (sqlite3_int64)info->estimatedCost;
	info->idxNum = (int)(info->colUsed & ((1U << COLUMNS_MAX) - 1));
	info->idxStr = sqlite3_mprintf("%s", plan);
	info->needToFreeIdxStr = true;
	return SQLITE_OK;
}

static int on_open(sqlite3_vtab *base, sqlite3_vtab_cursor **cursor)
{
	const struct vtab *vtab = (void *)base;
	struct cursor *c = g_new0(struct cursor, 1);

	c->table = vtab->table;
	*cursor = &c->base;
	return SQLITE_OK;
}

static int on_close(sqlite3_vtab_cursor *cursor)
{
	g_free(cursor);
	return SQLITE_OK;
}

static void begin_part(struct cursor *c)
{
	c->row = c->first_row;
	if (!c->table->strip_of || c->part >= c->end_part)
		return;
	c->strip = c->table->strip_of(c);
	if (c->strip && c->row < c->strip->count) {
		c->row = strip_search(c->strip, c->row, c->from);
		c->walk = strip_walk_from(c->strip, c->row);
	} else {
		c->strip = NULL;
	}
}

static void begin_machine(struct cursor *c, struct source *source)
{
	bool is_wanted = c->wanted_machine < 0 ||
			 c->wanted_machine == source->model->index;

	c->source = source;
	c->model = source->model;
	c->nr_parts = c->table->count_parts(source);
	c->part = CLAMP(c->wanted_part, 0, c->nr_parts);
	c->end_part = !is_wanted	 ? 0 :
		      c->wanted_part < 0 ? c->nr_parts :
					   MIN(c->nr_parts, c->part + 1);
	begin_part(c);
}

static int by_thread(const void *a, const void *b, void *runs)
{
	const struct strip_row *rows = ((const struct strip *)runs)->rows;
	uint32_t first = rows[*(const uint32_t *)a].data;
	uint32_t second = rows[*(const uint32_t *)b].data;

	return (first > second) - (first < second);
}

static const uint32_t *runs_by_thread(const struct cursor *c)
{
	uint32_t **index = &c->source->runs_by_thread[c->part];

	if (!*index) {
		*index = g_new(uint32_t, c->strip->count);
		for (uint32_t row = 0; row < c->strip->count; row++)
			(*index)[row] = row;
		/* This sort is stable, so a thread's rows stay in order. */
		g_qsort_with_data(*index, (int)c->strip->count, sizeof(**index),
				  by_thread, (void *)c->strip);
	}
	return *index;
}

/* Moves on to the wanted thread's next run, if this CPU has one. */
static bool seek_thread(struct cursor *c)
{
	const uint32_t *index = runs_by_thread(c);
	uint32_t low = 0, high = c->strip->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2, row = index[middle];
		uint32_t thread = c->strip->rows[row].data;

		if (thread < c->wanted_thread ||
		    (thread == c->wanted_thread && row < c->row))
			low = middle + 1;
		else
			high = middle;
	}
	if (low == c->strip->count ||
	    c->strip->rows[index[low]].data != c->wanted_thread)
		return false;
	c->row = index[low];
	return true;
}

static enum row_search find_row(struct cursor *c)
{
	if (!c->table->strip_of)
		return c->table->find ? c->table->find(c) : only_row(c, true);

	if (!c->strip || (c->wanted_thread >= 0 && !seek_thread(c)))
		return ROW_PAST_END;
	c->walk.span.row = c->row;
	if (c->row > c->last_row || !strip_walk_read(&c->walk) ||
	    c->walk.span.start > c->to)
		return ROW_PAST_END;
	return c->table->find ? c->table->find(c) : ROW_FOUND;
}

static bool settle_in_machine(struct cursor *c)
{
	enum row_search found;

	while (c->part < c->end_part && (found = find_row(c)) != ROW_FOUND) {
		c->row++;
		if (found == ROW_PAST_END) {
			c->part++;
			begin_part(c);
		}
	}
	return c->part < c->end_part;
}

/* Stays at the row if it is there, and else goes on to the next that is. */
static int settle(struct cursor *c)
{
	c->is_filled = false;
	while (!settle_in_machine(c) && c->source->next && !c->table->is_shared)
		begin_machine(c, c->source->next);
	return SQLITE_OK;
}

struct source *source_of(struct source *first, int64_t *id)
{
	int64_t count = first->model->fleet->len;
	struct source *source = first;

	while (source && (*id < 0 || source->model->index != *id % count))
		source = source->next;
	*id /= count;
	return source;
}

/* In SQLite any text is greater than any number. Returns false if no row can match. */
static bool take_time(struct cursor *c, char bound, sqlite3_value *value)
{
	int type = sqlite3_value_type(value);
	long double time = type == SQLITE_INTEGER ?
				   sqlite3_value_int64(value) :
			   type == SQLITE_FLOAT ?
				   (long double)sqlite3_value_double(value) :
				   INFINITY;

	time = CLAMP(time, -1, TIME_MAX + 1.0L);
	if (bound == FROM_TIME || bound == AFTER_TIME)
		c->from = MAX(c->from,
			      (int64_t)(bound == FROM_TIME ? ceill(time) :
							     floorl(time) + 1));
	else
		c->to = MIN(c->to,
			    (int64_t)(bound == TO_TIME ? floorl(time) :
							 ceill(time) - 1));
	return type != SQLITE_NULL;
}

/* Returns false if no row can match. */
static bool take_bound(struct cursor *c, struct source *first, char bound,
		       sqlite3_value *value)
{
	int64_t number = sqlite3_value_int64(value);
	struct source *source = first;
	uint32_t parts;

	if (is_of_time(bound))
		return take_time(c, bound, value);

	if (bound != BY_CPU && !c->table->is_shared) {
		source = source_of(first, &number);
		c->wanted_machine = source ? source->model->index : 0;
	}
	if (!source || number < 0 || sqlite3_value_type(value) == SQLITE_NULL)
		return false;

	if (bound == BY_THREAD) {
		c->wanted_thread = number;
		return true;
	}

	parts = MAX(c->table->count_parts(source), 1);
	c->wanted_part = bound == BY_ID ? number % parts : number;
	if (bound == BY_ID)
		c->first_row = c->last_row = number / parts;
	return true;
}

static int on_filter(sqlite3_vtab_cursor *cursor, int used, const char *plan,
		     int argc, sqlite3_value **argv)
{
	struct source *first = ((struct vtab *)cursor->pVtab)->source;
	struct cursor *c = (void *)cursor;

	c->used = used;
	c->wanted_machine = c->wanted_part = c->wanted_thread = -1;
	c->part = c->end_part = c->first_row = 0;
	c->last_row = UINT32_MAX;
	c->from = 0;
	c->to = INT64_MAX;
	for (int i = 0; i < argc; i++)
		if (!take_bound(c, first, plan[i], argv[i]))
			return SQLITE_OK;
	begin_machine(c, first);
	return settle(c);
}

static int on_next(sqlite3_vtab_cursor *cursor)
{
	((struct cursor *)cursor)->row++;
	return settle((struct cursor *)cursor);
}

static int on_eof(sqlite3_vtab_cursor *cursor)
{
	const struct cursor *c = (void *)cursor;

	return c->part >= c->end_part;
}

void cell_return(sqlite3_context *context, struct cell cell)
{
	if (cell.type == CELL_NUMBER)
		sqlite3_result_int64(context, cell.number);
	else if (cell.type == CELL_REAL)
		sqlite3_result_double(context, cell.real);
	else if (cell.type == CELL_TEXT)
		sqlite3_result_text(context, cell.text, -1, SQLITE_STATIC);
}

static int on_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context,
		     int column)
{
	struct cursor *c = (void *)cursor;

	if (!c->is_filled)
		c->table->fill(c);
	c->is_filled = true;
	cell_return(context, c->cells[column]);
	return SQLITE_OK;
}

static int on_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
	*id = cursor_id((struct cursor *)cursor);
	return SQLITE_OK;
}

void tables_register(sqlite3 *db, const struct table *tables,
		     struct source *source)
{
	/* With no xCreate, a module is a table of its own name. */
	static const sqlite3_module module = {
		.xConnect = on_connect,
		.xBestIndex = on_plan,
		.xDisconnect = on_disconnect,
		.xOpen = on_open,
		.xClose = on_close,
		.xFilter = on_filter,
		.xNext = on_next,
		.xEof = on_eof,
		.xColumn = on_column,
		.xRowid = on_rowid,
	};

	for (const struct table *table = tables; table->name; table++) {
		struct vtab vtab = { .table = table, .source = source };

		sqlite3_create_module_v2(db, table->name, &module,
					 g_memdup2(&vtab, sizeof(vtab)),
					 g_free);
	}
}

const char *source_format(struct source *source, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	return g_string_chunk_insert_const(source->texts, text);
}
