// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/splice/draft.h"
#include "wire/writer.h"

#define PADDED_SIZE 4

/* With room from the start, so that an empty message is not an absent one. */
GByteArray *draft_new(void)
{
	return g_byte_array_sized_new(64);
}

void draft_varint(GByteArray *draft, uint64_t value)
{
	uint8_t bytes[VARINT_MAX];

	g_byte_array_append(draft, bytes, put_varint(bytes, value) - bytes);
}

void draft_number(GByteArray *draft, uint32_t tag, uint64_t value)
{
	uint8_t bytes[FIELD_MAX];

	g_byte_array_append(draft, bytes, put_field(bytes, tag, value) - bytes);
}

void draft_bytes(GByteArray *draft, uint32_t tag, struct proto bytes)
{
	uint8_t head[FIELD_MAX];

	if (!bytes.pos)
		return;
	g_byte_array_append(draft, head,
			    put_head(head, tag, proto_size(bytes)) - head);
	g_byte_array_append(draft, bytes.pos, proto_size(bytes));
}

void draft_text(GByteArray *draft, uint32_t tag, const char *text)
{
	if (text)
		draft_bytes(draft, tag, proto_of_text(text));
}

size_t draft_open(GByteArray *draft, uint32_t tag)
{
	draft_varint(draft, (uint64_t)tag << 3 | PB_WT_STRING);
	return g_byte_array_set_size(draft, draft->len + PADDED_SIZE)->len;
}

void draft_close(GByteArray *draft, size_t opened)
{
	put_padded(draft->data + opened - PADDED_SIZE, draft->len - opened);
}

void draft_copy(GByteArray *draft, struct proto message,
		const uint32_t *left_out)
{
	const uint8_t *start = message.pos;

	proto_for_all(field, message) {
		if (!tags_have(left_out, field.tag))
			g_byte_array_append(draft, start,
					    field.rest.pos - start);
		start = field.rest.pos;
	}
}
