/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The direct encoder, for loops where nanopb's per-field dispatch costs more
 * than the event did. Each call returns the end of what it wrote; the caller
 * has made room. Every machine that the module runs on is little-endian, as
 * the wire is.
 */
#ifndef WIRE_VARINT_H
#define WIRE_VARINT_H

#include <pb.h>
#include <stdint.h>
#include <string.h>

#define VARINT_MAX 10
/* A tag and a varint. */
#define FIELD_MAX (5 + VARINT_MAX)

static inline uint8_t *put_varint(uint8_t *pos, uint64_t value)
{
	if (__builtin_expect(value < 0x80, 1)) {
		*pos = (uint8_t)value;
		return pos + 1;
	}
	if (__builtin_expect(value < 1 << 14, 1)) {
		uint16_t pair = (value + (value & 0x3f80)) | 0x80;

		memcpy(pos, &pair, sizeof(pair));
		return pos + sizeof(pair);
	}

	while (value >= 0x80) {
		*pos++ = (uint8_t)value | 0x80;
		value >>= 7;
	}
	*pos++ = (uint8_t)value;
	return pos;
}

/* The same, with no loop for times and addresses. It may write past the end. */
static inline uint8_t *put_wide_varint(uint8_t *pos, uint64_t value)
{
	unsigned int last;

	if (value < 1 << 14 || value >> 56)
		return put_varint(pos, value);

	/* Seven bits to a byte, by halves. Adding a part to itself shifts it. */
	last = (63 - __builtin_clzll(value)) * 37 >> 8;
	value += (value & 0x00fffffff0000000) * 15;
	value += (value & 0x0fffc0000fffc000) * 3;
	value += value & 0x3f803f803f803f80;
	value |= 0x8080808080808080;
	memcpy(pos, &value, sizeof(value));
	pos[last] &= 0x7f;
	return pos + last + 1;
}

/* For the time between two events. It takes at least two bytes. */
static inline uint8_t *put_delta(uint8_t *pos, uint64_t value)
{
	uint16_t pair = (value + (value & 0x3f80)) | 0x80;

	if (__builtin_expect(value >= 1 << 14, 0))
		return put_wide_varint(pos, value);
	return mempcpy(pos, &pair, sizeof(pair));
}

static inline uint8_t *put_tag(uint8_t *pos, uint32_t field,
			       pb_wire_type_t type)
{
	return put_varint(pos, (uint64_t)field << 3 | type);
}

/* Signed fields go through here too: protobuf sign-extends them to 64 bits. */
static inline uint8_t *put_field(uint8_t *pos, uint32_t field, uint64_t value)
{
	return put_varint(put_tag(pos, field, PB_WT_VARINT), value);
}

static inline uint8_t *put_wide_field(uint8_t *pos, uint32_t field,
				      uint64_t value)
{
	return put_wide_varint(put_tag(pos, field, PB_WT_VARINT), value);
}

static inline uint8_t *put_bytes(uint8_t *pos, uint32_t field, const void *data,
				 size_t size)
{
	return mempcpy(put_varint(put_tag(pos, field, PB_WT_STRING), size),
		       data, size);
}

static inline uint8_t *put_double(uint8_t *pos, uint32_t field, double value)
{
	return mempcpy(put_tag(pos, field, PB_WT_64BIT), &value, sizeof(value));
}

/* Returns its end, or NULL unless a whole one of 64 bits lies before @end. */
static inline const uint8_t *get_varint(const uint8_t *pos, const uint8_t *end,
					uint64_t *value)
{
	if (__builtin_expect(pos < end && *pos < 0x80, 1)) {
		*value = *pos;
		return pos + 1;
	}

	*value = 0;
	for (unsigned int shift = 0; pos < end; shift += 7) {
		if (shift == 63 && *pos > 1)
			break;
		*value |= (uint64_t)(*pos & 0x7f) << shift;
		if (*pos++ < 0x80)
			return pos;
	}
	return NULL;
}

/* As get_varint(), for one whose value does not matter. */
static inline const uint8_t *skip_varint(const uint8_t *pos, const uint8_t *end)
{
	uint64_t word;

	if (end - pos >= (ptrdiff_t)sizeof(word)) {
		memcpy(&word, pos, sizeof(word));
		word = ~word & 0x8080808080808080;
		if (word)
			return pos + __builtin_ctzll(word) / 8 + 1;
	}
	return get_varint(pos, end, &word);
}

/* A length that was left to be filled in, in four bytes. */
static inline void put_padded(uint8_t *pos, uint32_t value)
{
	value += (value & 0x0fffc000) * 3;
	value += value & 0x3f803f80;
	value |= 0x808080;
	memcpy(pos, &value, sizeof(value));
}

/* As get_varint(), for a length, which is most often such a one. */
static inline const uint8_t *get_length(const uint8_t *pos, const uint8_t *end,
					uint64_t *value)
{
	uint32_t word = 0;

	if (end - pos >= (ptrdiff_t)sizeof(word))
		memcpy(&word, pos, sizeof(word));
	if ((word & 0xffff8080) != 0x808080)
		return get_varint(pos, end, value);

	*value = (word & 0x7f) | (word >> 1 & 0x3f80);
	return pos + sizeof(word);
}

#endif
