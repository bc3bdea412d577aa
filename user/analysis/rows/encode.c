// SPDX-License-Identifier: GPL-2.0-only
/* Encodes rows, by a table of their fields that is made from nanopb's lists. */

#include "analysis/rows/kinds.h"
#include "wire/writer.h"

#define CELLS_MAX 17

enum cell_type {
	CELL_INT32,
	CELL_INT64,
	CELL_STRING
};

struct cell {
	const char *name; /* NULL ends a row's */
	uint8_t tag;
	uint8_t type;
	uint16_t offset;
};

#define CELL(message, storage, label, type, name, tag) \
	{ #name, tag, CELL_##type, offsetof(message, name) },
#define CELLS_OF(message) G_PASTE(message, _FIELDLIST)(CELL, message)
#define LAYOUT_NAMED(name, tag)                           \
	[tag] = { #name, (const struct cell[]){ CELLS_OF( \
				 SphData_event_##name##_MSGTYPE){} } },
#define LAYOUT_OF(name, tag) LAYOUT_NAMED(name, tag)
#define NAME_IN(oneof, name, path) name
#define LAYOUT(unused, storage, label, type, names, tag) \
	LAYOUT_OF(NAME_IN names, tag)

static const struct {
	const char *name;
	const struct cell *cells;
} layouts[ROW_KINDS + 1] = { SphData_FIELDLIST(LAYOUT, unused) };

const char *row_kind_name(uint16_t kind)
{
	return layouts[kind].name;
}

/* Whatever its case, and with or without "_data". */
uint16_t row_kind_find(const char *name)
{
	g_autofree char *plain = g_strdelimit(g_strdup(name), "-", '_');
	g_autofree char *longer = g_strconcat(plain, "_data", NULL);

	for (uint16_t kind = 1; kind <= ROW_KINDS; kind++)
		if (!g_ascii_strcasecmp(layouts[kind].name, plain) ||
		    !g_ascii_strcasecmp(layouts[kind].name, longer))
			return kind;
	return 0;
}

static int64_t number_in(const struct row *row, const struct cell *cell)
{
	const void *at = (const char *)&row->message.event + cell->offset;

	return cell->type == CELL_INT32 ? *(const int32_t *)at :
					  *(const int64_t *)at;
}

static const char *text_in(const struct row *row, const struct cell *cell)
{
	return *(char *const *)((const char *)&row->message.event + cell->offset) ?:
		       "";
}

const char *row_field_name(uint16_t kind, unsigned int index)
{
	return layouts[kind].cells[index].name;
}

struct value row_field(const struct row *row, unsigned int index)
{
	const struct cell *cell =
		&layouts[row->message.which_event].cells[index];

	if (cell->type == CELL_STRING)
		return (struct value){ cell->name, VALUE_TEXT,
				       .text = text_in(row, cell) };
	return (struct value){ cell->name, VALUE_SIGNED,
			       .number = number_in(row, cell) };
}

/* proto3 takes only UTF-8. */
static void append_text(GByteArray *batch, uint32_t tag, const char *text)
{
	g_autofree char *valid = g_utf8_validate(text, -1, NULL) ?
					 NULL :
					 g_utf8_make_valid(text, -1);
	size_t size = strlen(valid ?: text);
	uint8_t head[FIELD_MAX];

	g_byte_array_append(batch, head, put_head(head, tag, size) - head);
	g_byte_array_append(batch, (const uint8_t *)(valid ?: text), size);
}

/* Puts the heads of a row's two messages before its fields, which begin at @start. */
static void wrap(GByteArray *batch, size_t start, uint32_t kind)
{
	uint8_t inner[FIELD_MAX], head[2 * FIELD_MAX], *end;
	size_t size = batch->len - start;
	size_t inner_size = put_head(inner, kind, size) - inner;

	end = put_head(head, BatchSphData_values_tag, inner_size + size);
	end = mempcpy(end, inner, inner_size);
	g_array_insert_vals((GArray *)batch, start, head, end - head);
}

void row_append(const struct row *row, void *data)
{
	uint8_t numbers[CELLS_MAX * FIELD_MAX], *pos = numbers;
	GByteArray *batch = data;
	size_t start = batch->len;

	for (const struct cell *cell = layouts[row->message.which_event].cells;
	     cell->name; cell++) {
		if (cell->type != CELL_STRING) {
			if (number_in(row, cell))
				pos = put_field(pos, cell->tag,
						number_in(row, cell));
		} else if (*text_in(row, cell)) {
			g_byte_array_append(batch, numbers, pos - numbers);
			append_text(batch, cell->tag, text_in(row, cell));
			pos = numbers;
		}
	}
	g_byte_array_append(batch, numbers, pos - numbers);
	wrap(batch, start, row->message.which_event);
}
