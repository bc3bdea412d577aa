// SPDX-License-Identifier: GPL-2.0-only

#include <pb_common.h>
#include <pb_encode.h>

#include "wire/message.h"

static bool encode_bytes(pb_ostream_t *stream, const pb_field_t *field,
			 void *const *bytes)
{
	return pb_encode_tag_for_field(stream, field) &&
	       pb_encode_string(stream, g_bytes_get_data(*bytes, NULL),
				g_bytes_get_size(*bytes));
}

static bool decode_bytes(pb_istream_t *stream, const pb_field_t *field,
			 void **arg)
{
	size_t size = stream->bytes_left;
	uint8_t *data = g_malloc(size);
	GBytes **bytes = *arg;

	g_bytes_unref(*bytes);
	*bytes = g_bytes_new_take(data, size);
	return pb_read(stream, data, size);
}

pb_callback_t wire_from(GBytes *bytes)
{
	return (pb_callback_t){ .funcs.encode = encode_bytes, .arg = bytes };
}

pb_callback_t wire_into(GBytes **bytes)
{
	return (pb_callback_t){ .funcs.decode = decode_bytes, .arg = bytes };
}

static bool decode_element(pb_istream_t *stream, const pb_field_t *field,
			   void **arg)
{
	GArray *array = *arg;
	size_t size = g_array_get_element_size(array);
	void *element;

	/* A packed list of numbers may be empty. */
	if (!field->submsg_desc && !stream->bytes_left)
		return true;

	g_array_set_size(array, array->len + 1);
	element = memset(array->data + (array->len - 1) * size, 0, size);
	return field->submsg_desc ?
		       pb_decode(stream, field->submsg_desc, element) :
		       pb_decode_varint(stream, element);
}

pb_callback_t wire_into_array(GArray *array)
{
	return (pb_callback_t){ .funcs.decode = decode_element, .arg = array };
}

static bool stream_to_array(pb_ostream_t *stream, const pb_byte_t *data,
			    size_t size)
{
	g_byte_array_append(stream->state, data, size);
	return true;
}

void wire_append(GByteArray *to, const pb_msgdesc_t *type, const void *message)
{
	pb_ostream_t stream = {
		.callback = stream_to_array,
		.state = to,
		.max_size = SIZE_MAX,
	};

	if (!pb_encode(&stream, type, message))
		g_error("cannot encode a message: %s", PB_GET_ERROR(&stream));
}

/* Whether decoding it takes a nanopb that was built with PB_ENABLE_MALLOC. */
static bool has_pointers(const pb_msgdesc_t *type)
{
	pb_field_iter_t field;

	for (bool more = pb_field_iter_begin(&field, type, NULL); more;
	     more = pb_field_iter_next(&field))
		if (PB_ATYPE(field.type) == PB_ATYPE_POINTER ||
		    (field.submsg_desc && has_pointers(field.submsg_desc)))
			return true;
	return false;
}

bool wire_decode(GBytes *from, const pb_msgdesc_t *type, void *message)
{
	size_t size = 0;
	const uint8_t *data = from ? g_bytes_get_data(from, &size) : NULL;
	pb_istream_t stream = pb_istream_from_buffer(data, size);

	g_assert(!has_pointers(type));
	if (pb_decode(&stream, type, message))
		return true;
	wire_clear(type, message);
	return false;
}
