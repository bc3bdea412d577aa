/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads protobuf messages in place, for code that runs for each event or packet,
 * where nanopb would be too slow. Reading stops at the first malformed field.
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

/* Bits after the 64th are dropped, as Perfetto's importer drops them. */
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

/* Up to four bytes are read without a branch, which would often be mispredicted. */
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

/* Refuses a varint of over 64 bits. It is fastest for a tag, of one or two bytes. */
static inline bool proto_strict_varint(struct proto *in, uint64_t *value)
{
	const uint8_t *start = in->pos;

	if (__builtin_expect(start < in->end && *start < 0x80, true)) {
		*value = *in->pos++;
		return true;
	}
	if (proto_size(*in) >= 2 && start[1] < 0x80) {
		*value = (start[0] & 0x7f) | start[1] << 7;
		in->pos += 2;
		return true;
	}
	return proto_long_varint(in, value) &&
	       (in->pos - start < 10 || in->pos[-1] <= 1);
}

/* The same, but fastest for a length that put_padded() wrote. */
static inline bool proto_length(struct proto *in, uint64_t *value)
{
	uint32_t word = 0;

	if (proto_size(*in) >= sizeof(word))
		memcpy(&word, in->pos, sizeof(word));
	if ((word & 0xffff8080) != 0x808080)
		return proto_strict_varint(in, value);

	*value = (word & 0x7f) | (word >> 1 & 0x3f80);
	in->pos += sizeof(word);
	return true;
}

/* Passes over a field's value without decoding it. False if it is malformed. */
static inline bool proto_skip(struct proto *in, pb_wire_type_t type)
{
	uint64_t word = UINT64_MAX, size;

	if (type == PB_WT_VARINT) {
		if (proto_size(*in) >= sizeof(word))
			memcpy(&word, in->pos, sizeof(word));
		word = ~word & 0x8080808080808080;
		if (!word)
			return proto_strict_varint(in, &size);
		in->pos += __builtin_ctzll(word) / 8 + 1;
		return true;
	}

	if (type == PB_WT_STRING) {
		if (!proto_length(in, &size))
			return false;
	} else if (type == PB_WT_64BIT || type == PB_WT_32BIT) {
		size = type == PB_WT_64BIT ? 8 : 4;
	} else {
		return false;
	}
	if (size > proto_size(*in))
		return false;
	in->pos += size;
	return true;
}

/* Reads the next field. If there is none, @field->rest is left as it was. */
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

/* The double that has these bits, or 0 if it is infinite or not a number. */
double proto_real(uint64_t bits);

#endif
