// SPDX-License-Identifier: GPL-2.0-only
/* Rows on the wire and as JSON. nanopb's lists of fields are the table for both. */

#include "analysis/describe.h"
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

json_t *row_schema(void)
{
	json_t *kinds = json_pack("[n]");

	for (int kind = 1; kind <= ROW_KINDS; kind++) {
		json_t *names = json_pack("[n]");

		/* Every message numbers its fields from 1, without a gap. */
		for (const struct cell *cell = layouts[kind].cells; cell->name;
		     cell++)
			json_array_append_new(names, json_string(cell->name));
		json_array_append_new(kinds, names);
	}
	return kinds;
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

/* proto3 takes only UTF-8. */
static void append_text(GByteArray *batch, uint32_t tag, const char *text)
{
	g_autofree char *valid = g_utf8_validate(text, -1, NULL) ?
					 NULL :
					 g_utf8_make_valid(text, -1);
	size_t size = strlen(valid ?: text);
	uint8_t head[FIELD_MAX];

	g_byte_array_append(batch, head,
			    put_varint(put_tag(head, tag, PB_WT_STRING), size) -
				    head);
	g_byte_array_append(batch, (const uint8_t *)(valid ?: text), size);
}

/* Puts the heads of a row's two messages before its fields, which begin at @start. */
static void wrap(GByteArray *batch, size_t start, uint32_t kind)
{
	uint8_t inner[FIELD_MAX], head[2 * FIELD_MAX], *end;
	size_t size = batch->len - start;
	size_t inner_size =
		put_varint(put_tag(inner, kind, PB_WT_STRING), size) - inner;

	end = put_varint(put_tag(head, BatchSphData_values_tag, PB_WT_STRING),
			 inner_size + size);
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

static void resolve_names(json_t *object, const struct model *model,
			  int64_t function, int64_t file)
{
	json_put_text(object, "name", model_text(model, function));
	json_put_text(object, "file", model_text(model, file));
}

static json_t *resolve(const struct row *row)
{
	const SphHiperfCallStackData *frame =
		&row->message.event.hiperf_call_stack_data;
	const SphCpuProfilerData *node = &row->message.event.cpu_profiler_data;
	const struct track_key *key = &row->track->key;
	const struct model *model = row->model;
	json_t *object = json_object();

	if (row->slice)
		return describe_slice(object, model, row->slice);
	if (key->form == FORM_RUNS)
		return describe_thread(object, model,
				       model_thread(model, row->data));
	if (key->form == FORM_STATES)
		return describe_state(describe_thread(object, model,
						      key->thread),
				      model, row->data);

	if (key->kind == KIND(hiperf_call_stack_data))
		resolve_names(object, model, frame->name, frame->file_id);
	else if (key->kind == KIND(cpu_profiler_data))
		resolve_names(object, model, node->name_id, node->url_id);
	else if (row->track->changes)
		json_put(object, "stack",
			 describe_stack(model->names, row->data));
	else
		json_put_text(object, "name", model_text(model, key->name));
	return key->process ? describe_process(object, model, key->process) :
			      object;
}

json_t *row_as_json(const struct row *row)
{
	json_t *object = json_object();

	for (const struct cell *cell = layouts[row->message.which_event].cells;
	     cell->name; cell++)
		json_put(object, cell->name,
			 cell->type == CELL_STRING ?
				 json_text(text_in(row, cell)) :
				 json_integer(number_in(row, cell)));
	json_put_number(object, "track", row->track->id);
	json_put(object, "resolved", resolve(row));
	return object;
}
