// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "cli/ask/results.h"
#include "cli/text.h"

/* So many rows set the widths. The rest are printed as they come. */
#define MEASURED_ROWS 1000
#define PADDING_MAX 80

struct layout {
	int count;
	int *widths;
	bool *is_number; /* of the last row that is not NULL there */
};

static bool is_number(sqlite3_stmt *statement, int column)
{
	int type = sqlite3_column_type(statement, column);

	return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* SQLITE_ROW, once the output has failed, ends the statement with no error of its own. */
static bool step(sqlite3_stmt *statement, int *code)
{
	*code = sqlite3_step(statement);
	return *code == SQLITE_ROW && !ferror(stdout);
}

/* With @is_head, the columns' names. */
static char **take_row(sqlite3_stmt *statement, struct layout *l, bool is_head)
{
	char **cells = g_new0(char *, l->count + 1);

	for (int i = 0; i < l->count; i++) {
		if (!is_head &&
		    sqlite3_column_type(statement, i) != SQLITE_NULL)
			l->is_number[i] = is_number(statement, i);
		cells[i] = printable(
			is_head ? sqlite3_column_name(statement, i) :
			(const char *)sqlite3_column_text(statement, i) ?:
									  "NULL");
		l->widths[i] =
			CLAMP(text_width(cells[i]), l->widths[i], PADDING_MAX);
	}
	return cells;
}

/* Takes @data, the cells. */
static void print_row(void *data, void *layout)
{
	g_autoptr(GString) line = g_string_new(NULL);
	const struct layout *l = layout;
	g_auto(GStrv) cells = data;

	for (int i = 0; i < l->count; i++) {
		int padding = MAX(l->widths[i] - text_width(cells[i]), 0);

		g_string_append_printf(line, "%*s%s%*s  ",
				       l->is_number[i] * padding, "", cells[i],
				       !l->is_number[i] * padding, "");
	}
	puts(g_strchomp(line->str));
}

int print_aligned(sqlite3_stmt *statement, void *unused)
{
	int count = sqlite3_column_count(statement), code = SQLITE_ROW;
	g_autofree int *widths = g_new0(int, count);
	g_autofree bool *numbers = g_new0(bool, count);
	g_autoptr(GPtrArray) held = g_ptr_array_new();
	struct layout l = { count, widths, numbers };

	g_ptr_array_add(held, take_row(statement, &l, true));
	while (held->len <= MEASURED_ROWS && step(statement, &code))
		g_ptr_array_add(held, take_row(statement, &l, false));
	if (count && (held->len > 1 || code == SQLITE_DONE))
		g_ptr_array_foreach(held, print_row, &l);
	else
		g_ptr_array_foreach(held, (GFunc)(void *)g_strfreev, NULL);

	while (code == SQLITE_ROW && step(statement, &code))
		print_row(take_row(statement, &l, false), &l);
	return code;
}

/* A spreadsheet would run a text that begins as a formula does. */
static void print_quoted(const char *bytes)
{
	g_autofree char *safe = printable(bytes);
	g_autoptr(GString) text = g_string_new(safe);

	g_string_replace(text, "\"", "\"\"", 0);
	printf("\"%s%s\"", *safe && strchr("=+-@", *safe) ? "'" : "",
	       text->str);
}

static void print_csv_row(sqlite3_stmt *statement, bool is_head)
{
	int count = sqlite3_column_count(statement);

	for (int i = 0; i < count; i++) {
		if (is_head)
			print_quoted(sqlite3_column_name(statement, i));
		else if (is_number(statement, i))
			fputs((const char *)sqlite3_column_text(statement, i),
			      stdout);
		else if (sqlite3_column_type(statement, i) != SQLITE_NULL)
			print_quoted(
				(const char *)sqlite3_column_text(statement, i) ?:
					"");
		putchar(i + 1 < count ? ',' : '\n');
	}
}

int print_csv(sqlite3_stmt *statement, void *unused)
{
	int code;

	print_csv_row(statement, true);
	while (step(statement, &code))
		print_csv_row(statement, false);
	return code;
}

/* JSON has no infinity, so that is a text. */
static json_t *describe_cell(sqlite3_stmt *statement, int column)
{
	int type = sqlite3_column_type(statement, column);

	if (type == SQLITE_NULL)
		return json_null();
	if (type == SQLITE_INTEGER)
		return json_integer(sqlite3_column_int64(statement, column));
	if (type == SQLITE_FLOAT &&
	    isfinite(sqlite3_column_double(statement, column)))
		return json_real(sqlite3_column_double(statement, column));
	return json_text((const char *)sqlite3_column_text(statement, column) ?:
				 "");
}

/* Takes @json. */
static void print_part(const char *before, json_t *json)
{
	fputs(before, stdout);
	json_dumpf(json, stdout, JSON_ENSURE_ASCII);
	json_decref(json);
}

/* A name that comes again gets a number, as keys must differ. */
static json_t *describe_columns(sqlite3_stmt *statement)
{
	g_autoptr(json_t) seen = json_object();
	json_t *names = json_array();

	for (int i = 0; i < sqlite3_column_count(statement); i++) {
		g_autofree char *name = g_utf8_make_valid(
			sqlite3_column_name(statement, i), -1);

		json_array_append_new(names, json_object_get(seen, name) ?
						     json_sprintf("%s:%d", name,
								  i + 1) :
						     json_string(name));
		json_object_set_new(seen, name, json_true());
	}
	return names;
}

int print_json_rows(sqlite3_stmt *statement, void *warnings)
{
	g_autoptr(json_t) names = describe_columns(statement);
	const char *joint = "";
	const json_t *name;
	size_t column;
	int code;

	if (!json_array_size(names))
		return print_csv(statement, NULL);

	print_part("{\"columns\": ", json_incref(names));
	fputs(", \"rows\": [", stdout);
	for (; step(statement, &code); joint = ", ") {
		json_t *row = json_object();

		json_array_foreach(names, column, name)
			json_object_set_new(row, json_string_value(name),
					    describe_cell(statement,
							  (int)column));
		print_part(joint, row);
	}
	print_part("], \"warnings\": ", json_text_list(warnings));
	printf(", \"ok\": %s}\n", code == SQLITE_DONE ? "true" : "false");
	return code;
}
