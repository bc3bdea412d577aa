// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <pb_common.h>
#include <pb_decode.h>
#include <pb_encode.h>

#include "wire/fields.h"

enum field_kind {
	FIELD_OTHER,
	FIELD_STRING,
	FIELD_STRINGS,
	FIELD_NUMBERS
};

/* A descriptor has no C types, so ours are told from nanopb's by their size. */
G_STATIC_ASSERT(sizeof(pb_callback_t) != sizeof(char *));
G_STATIC_ASSERT(sizeof(pb_callback_t) != sizeof(struct wire_strings));
G_STATIC_ASSERT(sizeof(pb_callback_t) != sizeof(struct wire_numbers));

static enum field_kind kind_of(const pb_field_t *field)
{
	if (PB_ATYPE(field->type) != PB_ATYPE_CALLBACK ||
	    field->data_size == sizeof(pb_callback_t))
		return FIELD_OTHER;
	if (PB_HTYPE(field->type) != PB_HTYPE_REPEATED)
		return FIELD_STRING;
	return PB_LTYPE(field->type) == PB_LTYPE_STRING ? FIELD_STRINGS :
							  FIELD_NUMBERS;
}

/* Returns @items, with room for one more than @count. */
static void *grow(void *items, size_t count, size_t *room, size_t item_size)
{
	if (count < *room)
		return items;
	*room = 2 * count + 1;
	return g_realloc_n(items, *room, item_size);
}

static bool decode_string(pb_istream_t *in, char **string)
{
	size_t size = in->bytes_left;

	g_free(*string);
	*string = g_malloc0(size + 1);
	return pb_read(in, (pb_byte_t *)*string, size);
}

static bool add_string(pb_istream_t *in, struct wire_strings *list)
{
	list->items = grow(list->items, list->count, &list->room,
			   sizeof(*list->items));
	list->items[list->count] = NULL;
	return decode_string(in, &list->items[list->count++]);
}

/* A packed list comes whole, and may be empty. */
static bool add_numbers(pb_istream_t *in, struct wire_numbers *list)
{
	while (in->bytes_left) {
		list->items = grow(list->items, list->count, &list->room,
				   sizeof(*list->items));
		if (!pb_decode_varint32(in, &list->items[list->count++]))
			return false;
	}
	return true;
}

static bool encode_string(pb_ostream_t *out, const pb_field_t *field)
{
	const char *string = *(char **)field->pData;

	return !string || (pb_encode_tag_for_field(out, field) &&
			   pb_encode_string(out, (const pb_byte_t *)string,
					    strlen(string)));
}

bool wire_field(pb_istream_t *in, pb_ostream_t *out, const pb_field_t *field)
{
	struct wire_strings *strings = field->pData;
	struct wire_numbers *numbers = field->pData;

	switch (kind_of(field)) {
	case FIELD_STRING:
		return in ? decode_string(in, field->pData) :
			    encode_string(out, field);
	case FIELD_STRINGS:
		return in ? add_string(in, strings) : !strings->count;
	case FIELD_NUMBERS:
		return in ? add_numbers(in, numbers) : !numbers->count;
	default:
		return pb_default_field_callback(in, out, field);
	}
}

static void clear_field(const pb_field_t *field)
{
	struct wire_strings *strings = field->pData;
	struct wire_numbers *numbers = field->pData;

	switch (kind_of(field)) {
	case FIELD_STRING:
		g_free(*(char **)field->pData);
		break;
	case FIELD_STRINGS:
		for (size_t i = 0; i < strings->count; i++)
			g_free(strings->items[i]);
		g_free(strings->items);
		break;
	case FIELD_NUMBERS:
		g_free(numbers->items);
		break;
	default:
		if (field->submsg_desc &&
		    PB_ATYPE(field->type) == PB_ATYPE_STATIC)
			wire_clear(field->submsg_desc, field->pData);
		return;
	}
	memset(field->pData, 0, field->data_size);
}

void wire_clear(const pb_msgdesc_t *type, void *message)
{
	pb_field_iter_t field;

	for (bool more = pb_field_iter_begin(&field, type, message); more;
	     more = pb_field_iter_next(&field))
		clear_field(&field);
}
