// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "wire/reader.h"

#define TAG_MAX ((1U << 29) - 1)

bool proto_next(struct proto_field *field)
{
	struct proto in = field->rest;
	uint64_t key, size = 0;

	if (!proto_varint(&in, &key) || key < 8 || key >> 3 > TAG_MAX)
		return false;

	field->number = 0;
	field->bytes = (struct proto){};
	switch (key & 7) {
	case PB_WT_VARINT:
		if (!proto_varint(&in, &field->number))
			return false;
		break;
	case PB_WT_STRING:
		if (!proto_varint(&in, &size) || size > proto_size(in))
			return false;
		field->bytes = (struct proto){ in.pos, in.pos + size };
		break;
	case PB_WT_64BIT:
	case PB_WT_32BIT:
		size = (key & 7) == PB_WT_64BIT ? 8 : 4;
		if (size > proto_size(in))
			return false;
		memcpy(&field->number, in.pos, size);
		break;
	default:
		return false;
	}

	field->tag = key >> 3;
	field->rest.pos = in.pos + size;
	return true;
}

bool proto_next_of(struct proto_field *field, uint32_t tag)
{
	while (proto_next(field))
		if (field->tag == tag)
			return true;
	return false;
}

bool proto_is_whole(struct proto message)
{
	struct proto_field field = { .rest = message };

	while (proto_next(&field))
		continue;
	return !proto_size(field.rest);
}

struct proto_field proto_find(struct proto message, uint32_t tag)
{
	struct proto_field last = {};

	proto_for_each(field, message, tag)
		last = field;
	return last;
}

double proto_real(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return isfinite(value) ? value : 0;
}
