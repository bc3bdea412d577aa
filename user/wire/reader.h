/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The direct decoder. It reads a message in place, by the generated field
 * numbers, and stops at the first field that is malformed.
 */
#ifndef WIRE_READER_H
#define WIRE_READER_H

#include <pb.h>
#include <stdbool.h>
#include <stdint.h>

/* A message, a string or a packed array. @pos is NULL if it is absent. */
struct proto {
	const uint8_t *pos;
	const uint8_t *end;
};

struct proto_field {
	struct proto rest;
	uint32_t tag;
	uint64_t number;    /* or 0, if it is bytes */
	struct proto bytes; /* or absent, if it is a number */
};

static inline size_t proto_size(struct proto bytes)
{
	return (uintptr_t)bytes.end - (uintptr_t)bytes.pos;
}

static inline bool proto_long_varint(struct proto *in, uint64_t *value)
{
	const uint8_t *pos = in->pos;
	uint64_t sum = 0;

	for (int shift = 0; pos != in->end && shift < 64; shift += 7) {
		sum |= (uint64_t)(*pos & 0x7f) << shift;
		if (*pos++ < 0x80) {
			in->pos = pos;
			*value = sum;
			return true;
		}
	}
	return false;
}

/* One of up to four bytes takes no branch on its length, which is hard to guess. */
static inline bool proto_varint(struct proto *in, uint64_t *value)
{
	uint32_t word = UINT32_MAX, ends;

	if (proto_size(*in) >= sizeof(word))
		memcpy(&word, in->pos, sizeof(word));
	ends = ~word & 0x80808080;
	if (__builtin_expect(!ends, false))
		return proto_long_varint(in, value);

	in->pos += __builtin_ctz(ends) / 8 + 1;
	word &= (ends ^ (ends - 1)) & 0x7f7f7f7f;
	word -= (word & 0x7f007f00) >> 1;
	*value = (word & 0x3fff) | word >> 16 << 14;
	return true;
}

/* If that fails, @field->rest is left as it was. */
bool proto_next(struct proto_field *field);

#define proto_for_all(field, message)                          \
	for (struct proto_field field = { .rest = (message) }; \
	     proto_next(&field);)

bool proto_next_of(struct proto_field *field, uint32_t tag);

#define proto_for_each(field, message, tag)                    \
	for (struct proto_field field = { .rest = (message) }; \
	     proto_next_of(&field, tag);)

bool proto_is_whole(struct proto message);
/* The last field of that number. Without one, it is all zeroes. */
struct proto_field proto_find(struct proto message, uint32_t tag);

static inline bool proto_has(struct proto message, uint32_t tag)
{
	return proto_find(message, tag).tag;
}

static inline uint64_t proto_number(struct proto message, uint32_t tag)
{
	return proto_find(message, tag).number;
}

static inline struct proto proto_bytes(struct proto message, uint32_t tag)
{
	return proto_find(message, tag).bytes;
}

/* One that is not finite reads as 0. */
double proto_real(uint64_t bits);

#endif
