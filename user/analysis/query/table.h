/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A table of SQL that is a view of the model. It has parts, such as one for each thread,
 * and a part has one row or a list of them. A join by the part's number takes no search.
 * Each machine's rows follow the last one's, and id_in() keeps their ids apart.
 */
#ifndef ANALYSIS_QUERY_TABLE_H
#define ANALYSIS_QUERY_TABLE_H

#include <sqlite3.h>

#include "analysis/query/details.h"
#include "analysis/report/report.h"

#define COLUMNS_MAX 16

/* One machine. */
struct source {
	struct source *next; /* or NULL */
	const struct model *model;
	const struct details *details;
	const struct report_query
		*subject; /* or NULL, if it has no critical path */
	GStringChunk *texts;
	/* The rest is made when it is first needed. */
	struct report *report;
	uint32_t *runs_by_thread[CPUS_MAX]; /* each CPU's rows, in that order */
	uint32_t *frames; /* by callsite, the first that has the same function */
};

struct cell {
	enum {
		CELL_NULL,
		CELL_NUMBER,
		CELL_REAL,
		CELL_TEXT
	} type;
	union {
		int64_t number;
		double real;
		const char *text; /* it lasts as long as the source */
	};
};

struct cursor {
	sqlite3_vtab_cursor base;
	struct source *source;
	const struct model *model;
	uint64_t used; /* a bit for each column that the query reads */
	uint32_t nr_parts;
	uint32_t part;
	uint32_t row;
	uint32_t link; /* a table's own place in a list */
	const struct strip *strip;
	struct strip_walk walk; /* at the row, if the table has strips */

	/* The rest is table.c's. */
	const struct table *table;
	int64_t wanted_machine; /* these three are -1 for any */
	int64_t wanted_part;
	int64_t wanted_thread;
	uint32_t end_part;
	uint32_t first_row, last_row;
	int64_t from, to;
	bool is_filled;
	struct cell cells[COLUMNS_MAX];
};

enum row_search {
	ROW_FOUND,
	ROW_SKIPPED,
	ROW_PAST_END /* of its part */
};

struct table {
	const char *name;
	const char *columns; /* between commas */
	const char *keys; /* those of them that hold the part's id, or its CPU */
	uint32_t (*count_parts)(struct source *source);
	/* If it is set, each span is a row, whose first columns are cursor_id() and its start. */
	const struct strip *(*strip_of)(const struct cursor *cursor);
	/* Without this, each span is there, or else one row in each part. */
	enum row_search (*find)(struct cursor *cursor);
	void (*fill)(struct cursor *cursor);
	int thread_column; /* if its strips are runs, the one with their thread */
	bool is_shared;	   /* by all machines, so its ids are plain */
};

extern const struct table task_tables[], slice_tables[], counter_tables[],
	stack_tables[];

/* @tables end with a NULL name. */
void tables_register(sqlite3 *db, const struct table *tables,
		     struct source *source);
/* extract_arg(), for the rows of the table args. */
void args_register(sqlite3 *db, struct source *source);
void cell_return(sqlite3_context *context, struct cell cell);

const char *source_format(struct source *source, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* For a table with one row in each part, if @is_there. */
static inline enum row_search only_row(const struct cursor *c, bool is_there)
{
	return !c->row && is_there ? ROW_FOUND : ROW_PAST_END;
}

static inline int64_t id_in(const struct model *model, int64_t own)
{
	return own * model->fleet->len + model->index;
}

/* The source that has @id, which it turns into that one's own. NULL if none has. */
struct source *source_of(struct source *first, int64_t *id);

static inline int64_t row_id(const struct cursor *c, uint32_t part,
			     uint32_t row)
{
	return id_in(c->model, (int64_t)row * c->nr_parts + part);
}

static inline int64_t cursor_id(const struct cursor *c)
{
	return row_id(c, c->part, c->row);
}

#define IS_USED(cursor, column) ((cursor)->used >> (column)&1)

/* These make a cell. Those that take a test give NULL without it, and so does an empty name. */
#define NOTHING ((struct cell){ CELL_NULL })
#define NUMBER(value) ((struct cell){ CELL_NUMBER, .number = (value) })
#define REAL(value) ((struct cell){ CELL_REAL, .real = (value) })
#define NUMBER_IF(test, value) ((test) ? NUMBER(value) : NOTHING)
#define ID(cursor, own) NUMBER(id_in((cursor)->model, own))
#define ID_IF(test, cursor, own) NUMBER_IF(test, id_in((cursor)->model, own))
#define MACHINE(cursor) NUMBER((cursor)->model->index)
#define UCPU(cursor, cpu) \
	NUMBER((int64_t)(cursor)->model->index *CPUS_MAX + (cpu))
#define NAME(cursor, name) text_cell(model_text((cursor)->model, name))

static inline struct cell text_cell(const char *text)
{
	return (struct cell){ text && *text ? CELL_TEXT : CELL_NULL,
			      .text = text };
}

#define FILL(cursor, ...)                                       \
	memcpy((cursor)->cells, (struct cell[]){ __VA_ARGS__ }, \
	       sizeof((struct cell[]){ __VA_ARGS__ }))

#endif
