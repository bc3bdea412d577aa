// SPDX-License-Identifier: GPL-2.0-only

#include "web/call.h"

void call_refuse(struct call *c, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (!c->error)
		(void)misuse(&c->error, "%s", text);
}

const char *call_text(struct call *c, const char *key)
{
	return g_hash_table_lookup(c->parameters, key) ?: "";
}

static int64_t parse(struct call *c, const char *key, const char *text,
		     int64_t least, int64_t most, int64_t usual)
{
	int64_t number;

	if (least <= most &&
	    g_ascii_string_to_signed(text, 10, least, most, &number, NULL))
		return number;
	call_refuse(c, "%s is not a whole number in its range", key);
	return usual;
}

int64_t call_number(struct call *c, const char *key, int64_t least,
		    int64_t most, int64_t usual)
{
	return *call_text(c, key) ?
		       parse(c, key, call_text(c, key), least, most, usual) :
		       usual;
}

GArray *call_numbers(struct call *c, const char *key, int64_t most)
{
	g_auto(GStrv) words = g_strsplit(call_text(c, key), ",", -1);
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));

	for (char **word = words; *word; word++)
		g_array_append_vals(
			numbers, &(int64_t){ parse(c, key, *word, 0, most, 0) },
			1);
	return numbers;
}

void *call_entry(struct call *c, const char *key, const GPtrArray *table)
{
	int64_t id = call_number(c, key, 0, table->len - 1, -1);

	return id < 0 ? NULL : table->pdata[id];
}

struct report_query call_window(struct call *c, unsigned int top)
{
	int64_t start = call_number(c, "start", 0, TIME_MAX, 0);
	int64_t length = c->model->facts.end - c->model->facts.start;

	return (struct report_query){ {},
				      start,
				      call_number(c, "end", start, TIME_MAX,
						  MAX(start, length)),
				      .top = top };
}
