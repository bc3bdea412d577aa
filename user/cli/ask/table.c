// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/units.h"
#include "cli/ask/table.h"
#include "cli/text.h"

#define LINE_WIDTH 120
#define NAME_WIDTH 26
#define FIGURE_WIDTH 10

void screen_line(struct screen *s, const char *bytes)
{
	g_autofree char *line = g_strchomp(printable(bytes));

	g_string_append_printf(s->text, "%s\n", line);
	s->lines++;
}

void screen_format(struct screen *s, const char *format, ...)
{
	g_autofree char *bytes = NULL;
	va_list args;

	va_start(args, format);
	bytes = g_strdup_vprintf(format, args);
	va_end(args);
	screen_line(s, bytes);
}

static char *name_of(const struct model *model, enum subject subject,
		     const void *row)
{
	const struct thread *thread = *(void *const *)row;
	const struct process *process = *(void *const *)row;

	if (subject == BY_NAME)
		return g_strdup(*(void *const *)row);
	if (subject == BY_THREAD)
		return g_strdup_printf("%s[%u]", THREAD_ARGS(model, thread));
	return g_strdup_printf("%s[%u]", PROCESS_ARGS(model, process));
}

/* A name that is too long keeps its end, which is what tells paths apart. */
static void append_name(GString *line, const char *bytes, int width)
{
	g_autofree char *name = printable(bytes);
	long excess = g_utf8_strlen(name, -1) - width;

	if (excess > 0)
		g_string_append_printf(line, "  ...%s",
				       g_utf8_offset_to_pointer(name,
								excess + 3));
	else
		g_string_append_printf(line, "  %s%*s", name, (int)-excess, "");
}

static struct amount figure_of(const struct screen *s, int64_t number,
			       enum unit unit)
{
	struct amount amount;

	if (!number && unit != UNIT_START)
		return (struct amount){ "-" };
	if (unit == UNIT_EXACT)
		g_snprintf(amount.text, sizeof(amount.text), "%" PRId64,
			   number);
	if (unit == UNIT_SHARE)
		g_snprintf(amount.text, sizeof(amount.text), "%.1f%%",
			   100 * (double)number / (double)MAX(s->whole, 1));
	if (unit == UNIT_CHANGE)
		g_snprintf(amount.text, sizeof(amount.text), "%c%s",
			   number < 0 ? '-' : '+',
			   format_duration(ABS(number)).text);
	if (unit >= UNIT_CHANGE)
		return amount;
	return unit == UNIT_COUNT ? format_count(number) :
	       unit == UNIT_BYTES ? format_size(number) :
				    format_duration(number);
}

static bool is_shown(const struct column *c, const GPtrArray *list)
{
	const void *row;

	for_each_of(row, list, 0)
		if (!c->is_rare || G_STRUCT_MEMBER(int64_t, row, c->offset))
			return true;
	return false;
}

void screen_noted(struct screen *s, GString *line, struct remark *note)
{
	g_autofree char *start = printable(line->str);
	g_autofree char *text =
		remark_end(note, LINE_WIDTH - g_utf8_strlen(start, -1));

	screen_line(s, g_string_append(line, text)->str);
}

static void add_row(struct screen *s, const struct table *table,
		    unsigned int shown, const void *row)
{
	g_autofree char *name = name_of(s->model, table->subject,
					(const char *)row + table->name_offset);
	g_autoptr(GString) line = g_string_new(NULL);
	struct remark note = remark_begin(", ");

	append_name(line, name, table->name_width ?: NAME_WIDTH);
	for (const struct column *c = table->columns; c->title; c++)
		if (shown & 1U << (c - table->columns))
			g_string_append_printf(
				line, "%*s", FIGURE_WIDTH,
				figure_of(s,
					  G_STRUCT_MEMBER(int64_t, row,
							  c->offset),
					  c->unit)
					.text);
	if (table->note)
		table->note(s->model, &note, row);
	screen_noted(s, g_string_append(line, "  "), &note);
}

void screen_table(struct screen *s, const GPtrArray *list,
		  const struct table *table)
{
	g_autoptr(GString) line = g_string_new(NULL);
	unsigned int shown = 0; /* a bit for each column */

	if (!list->len || (s->is_tight && table->is_minor))
		return;

	g_string_printf(line, "%-*s", (table->name_width ?: NAME_WIDTH) + 2,
			table->title);
	for (const struct column *c = table->columns; c->title; c++) {
		if (!is_shown(c, list))
			continue;
		shown |= 1U << (c - table->columns);
		g_string_append_printf(line, "%*s", FIGURE_WIDTH, c->title);
	}
	screen_line(s, "");
	screen_format(s, "%s  %s", line->str, table->note_title ?: "");

	for (size_t i = 0; i < list->len && i / (table->is_main + 1) < s->rows;
	     i++) {
		add_row(s, table, shown, list->pdata[i]);
		if (!i && table->explain_first)
			table->explain_first(s, list->pdata[0]);
	}
}
