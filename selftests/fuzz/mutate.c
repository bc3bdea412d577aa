// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changes one field of a protobuf message, at any depth, and keeps the lengths
 * around it true. It needs no schema: bytes that parse are taken for a message.
 */

#include "analysis/read/event.h"
#include "fuzz.h"

#define GROWTH_MAX 64

static uint64_t state;

static uint64_t below(uint64_t limit)
{
	state = state * 6364136223846793005 + 1442695040888963407;
	return (state >> 24) % limit;
}

struct pick {
	struct proto whole; /* with its tag; absent if there are no fields */
	struct proto_field field;
};

static struct pick pick_field(struct proto message)
{
	const uint8_t *start = message.pos;
	struct pick pick = {};
	uint64_t count = 0;

	proto_for_all(field, message) {
		if (!below(++count))
			pick = (struct pick){ { start, field.rest.pos },
					      field };
		start = field.rest.pos;
	}
	return pick;
}

static bool is_message(struct proto bytes)
{
	return proto_size(bytes) && proto_is_whole(bytes);
}

/* Ids and times mean more when they match another in the same input. */
static uint64_t number_in(struct proto message)
{
	struct pick pick = pick_field(message);

	return is_message(pick.field.bytes) ? number_in(pick.field.bytes) :
					      pick.field.number;
}

static uint64_t other_number(uint64_t number, struct proto input)
{
	switch (below(6)) {
	case 0:
		return below(8);
	case 1:
		return number + below(5) - 2;
	case 2:
		return (1ULL << below(64)) - below(2);
	case 3:
		return (below(2) ? TIME_MAX : 0) - below(3);
	case 4:
		return number_in(input);
	default:
		LLVMFuzzerMutate((void *)&number, sizeof(number),
				 sizeof(number));
		return number;
	}
}

static void append(GByteArray *to, const uint8_t *start, const uint8_t *end)
{
	g_byte_array_append(to, start, end - start);
}

static void append_changed(GByteArray *to, const struct pick *pick,
			   struct proto input)
{
	const struct proto_field *field = &pick->field;
	uint32_t tag = below(8) ? field->tag : 1 + below(field->tag + 16);
	size_t size = proto_size(field->bytes);
	g_autofree uint8_t *bytes = g_malloc(size + GROWTH_MAX);

	if (!field->bytes.pos) {
		append_number(to, tag, other_number(field->number, input));
		return;
	}
	memcpy(bytes, field->bytes.pos, size);
	if (tag == field->tag)
		size = LLVMFuzzerMutate(bytes, size, size + GROWTH_MAX);
	append_field(to, tag, bytes, size);
}

/* The field of @other at the same place is the likeliest to fit. */
static struct proto counterpart(struct proto other, uint32_t tag)
{
	struct proto found = {};
	uint64_t count = 0;

	proto_for_each(field, other, tag)
		if (is_message(field.bytes) && !below(++count))
			found = field.bytes;
	return found;
}

static void mutate(GByteArray *to, struct proto message, struct proto other,
		   struct proto input)
{
	struct pick pick = pick_field(message);
	struct proto inner_other = counterpart(other, pick.field.tag);

	append(to, message.pos, pick.whole.pos);
	if (is_message(pick.field.bytes) && below(5) &&
	    (!other.pos || inner_other.pos)) {
		g_autoptr(GByteArray) inner = g_byte_array_new();

		mutate(inner, pick.field.bytes, inner_other, input);
		append_field(to, pick.field.tag, inner->data, inner->len);
	} else if (other.pos || !below(4)) {
		struct proto more =
			pick_field(other.pos ? other : message).whole;

		append(to, pick.whole.pos, pick.whole.end);
		append(to, more.pos, more.end);
	} else if (below(is_message(pick.field.bytes) ? 2 : 8)) {
		append_changed(to, &pick, input);
	}
	append(to, pick.whole.end, message.end);
}

size_t mutate_message(uint8_t *data, size_t size, size_t room,
		      struct proto other, unsigned int seed)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	struct proto input = { data, data + size };

	state = seed;
	if (!pick_field(input).whole.pos)
		return LLVMFuzzerMutate(data, size, room);
	mutate(out, input, other, input);
	if (!out->len || out->len > room)
		return size;
	memcpy(data, out->data, out->len);
	return out->len;
}
