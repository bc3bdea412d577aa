/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes protobuf fields into memory, for code that runs for each event, where
 * nanopb would cost more than the event did. All other code uses nanopb.
 *
 * Each call returns the end of what it wrote, and the caller must have made room.
 * The machine is assumed to be little-endian, like the wire format.
 */
#ifndef WIRE_WRITER_H
#define WIRE_WRITER_H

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

/* The first eight bytes of a varint that goes on, from its low 56 bits. */
static inline uint8_t *put_septets(uint8_t *pos, uint64_t value)
{
	/* Spread into groups of 28, 14 and 7 bits. Adding 15 * x shifts x by 4. */
	value += (value & 0x00fffffff0000000) * 15;
	value += (value & 0x0fffc0000fffc000) * 3;
	value += value & 0x3f803f803f803f80;
	value |= 0x8080808080808080;
	return mempcpy(pos, &value, sizeof(value));
}

/* Faster for times and addresses. It may overwrite a few bytes after its end. */
static inline uint8_t *put_wide_varint(uint8_t *pos, uint64_t value)
{
	unsigned int last;

	if (value < 1 << 14)
		return put_varint(pos, value);
	if (__builtin_expect(value >> 56, 0))
		return put_varint(put_septets(pos, value << 8 >> 8),
				  value >> 56);

	last = (63 - __builtin_clzll(value)) * 37 >> 8;
	put_septets(pos, value);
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

/* The tag and length of a string or message, whose @size bytes must follow. */
static inline uint8_t *put_head(uint8_t *pos, uint32_t field, size_t size)
{
	return put_varint(put_tag(pos, field, PB_WT_STRING), size);
}

static inline uint8_t *put_bytes(uint8_t *pos, uint32_t field, const void *data,
				 size_t size)
{
	return mempcpy(put_head(pos, field, size), data, size);
}

static inline uint8_t *put_double(uint8_t *pos, uint32_t field, double value)
{
	return mempcpy(put_tag(pos, field, PB_WT_64BIT), &value, sizeof(value));
}

/* A varint padded to four bytes, for a length that is filled in afterwards. */
static inline void put_padded(uint8_t *pos, uint32_t value)
{
	value += (value & 0x0fffc000) * 3;
	value += value & 0x3f803f80;
	value |= 0x808080;
	memcpy(pos, &value, sizeof(value));
}

#endif
