/* SPDX-License-Identifier: GPL-2.0-only */
/* A database in memory whose tables are a trace. It can touch no file. */
#ifndef ANALYSIS_QUERY_DATABASE_H
#define ANALYSIS_QUERY_DATABASE_H

#include <sqlite3.h>

#include "analysis/query/details.h"
#include "analysis/report/report.h"
#include "base/error.h"

struct database;

/*
 * All is borrowed. It has the tables of @model or, with @has_fleet, of all machines.
 * @subject chooses that of the critical path, in @model.
 */
struct database *database_new(const struct model *model, bool has_fleet,
			      struct gathering *gathering,
			      const struct report_query *subject);
void database_free(struct database *database);

/* Steps through a statement's rows. Returns what the last sqlite3_step() did. */
typedef int rows_taker(sqlite3_stmt *statement, void *data);

/* Runs each statement of @sql in turn. After an error, @place is where in @sql that is. */
bool database_run(struct database *database, const char *sql, rows_taker *take,
		  void *data, const char **place, GError **error);

/* What the answers so far rest on, beside the trace. Borrowed; it may be NULL. */
const GPtrArray *database_notes(const struct database *database);

#endif
