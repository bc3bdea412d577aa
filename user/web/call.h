/* SPDX-License-Identifier: GPL-2.0-only */
/* One request's parameters, and the routes that answer it. */
#ifndef WEB_CALL_H
#define WEB_CALL_H

#include "analysis/json/describe.h"
#include "web/api.h"

/* The first error stays, and a value that is wrong reads as its default. */
struct call {
	const struct api_request *request;
	struct site *site;
	const struct model *model;
	GHashTable *parameters;
	GError *error;
};

void call_refuse(struct call *c, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Empty if it is not given. */
const char *call_text(struct call *c, const char *key);
int64_t call_number(struct call *c, const char *key, int64_t least,
		    int64_t most, int64_t usual);
/* A new array of int64_t, from a list between commas. */
GArray *call_numbers(struct call *c, const char *key, int64_t most);
/* The entry of @table that it names by id, or NULL. */
void *call_entry(struct call *c, const char *key, const GPtrArray *table);
/* From "start" and "end". */
struct report_query call_window(struct call *c, unsigned int top);

/* timeline.c */
json_t *answer_trace(struct call *c);
json_t *answer_tracks(struct call *c);
GBytes *answer_rows(struct call *c);
json_t *answer_names(struct call *c);
json_t *answer_waits(struct call *c);
json_t *answer_detail(struct call *c);

/* finding.c */
json_t *answer_search(struct call *c);
json_t *answer_locate(struct call *c);

/* reports.c */
json_t *answer_report(struct call *c);
json_t *answer_explain(struct call *c);
json_t *answer_path(struct call *c);
json_t *answer_stacks(struct call *c);
json_t *answer_flame(struct call *c);
json_t *answer_syscalls(struct call *c);
json_t *answer_diff(struct call *c);

/* sql.c */
json_t *answer_sql(struct call *c);

#endif
