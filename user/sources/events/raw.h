/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the fields of a record. One that lies outside it reads as empty. */
#ifndef SOURCES_EVENTS_RAW_H
#define SOURCES_EVENTS_RAW_H

#include "capture/format.h"

struct raw {
	const uint8_t *data;
	size_t size;
	size_t strings_size; /* which follow; see struct ringside_generic */
};

struct bytes {
	const uint8_t *data;
	size_t size;
};

/* Little-endian, and at most the first 8 bytes. */
static inline uint64_t bytes_number(struct bytes bytes, bool is_signed)
{
	unsigned int spare = 64 - 8 * MIN(bytes.size, sizeof(uint64_t));
	uint64_t value = 0;

	if (!bytes.size)
		return 0;
	if (bytes.size == sizeof(uint32_t))
		memcpy(&value, bytes.data, sizeof(uint32_t));
	else if (bytes.size >= sizeof(uint64_t))
		memcpy(&value, bytes.data, sizeof(uint64_t));
	else
		memcpy(&value, bytes.data, bytes.size);
	return is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) :
			   value;
}

static inline struct bytes raw_range(const struct raw *raw, size_t offset,
				     size_t size)
{
	offset = MIN(offset, raw->size);
	return (struct bytes){ raw->data + offset,
			       MIN(size, raw->size - offset) };
}

static inline struct bytes raw_bytes(const struct raw *raw,
				     const struct field *field)
{
	struct bytes own = raw_range(raw, field->offset, field->size);
	uint32_t location;

	if (field->place == PLACE_FIXED)
		return own;
	if (field->place == PLACE_REST)
		return raw_range(raw, field->offset, SIZE_MAX);

	location = bytes_number(own, false);
	return raw_range(raw,
			 (location & 0xffff) +
				 (field->place == PLACE_RELATIVE ?
					  field->offset + field->size :
					  0),
			 location >> 16);
}

static inline uint64_t raw_number(const struct raw *raw,
				  const struct field *field)
{
	uint64_t value = bytes_number(raw_bytes(raw, field), field->is_signed);

	return field->kind == FIELD_DEVICE ? user_device(value) : value;
}

static inline struct bytes bytes_text(const uint8_t *data, size_t size)
{
	return (struct bytes){ data,
			       data ? strnlen((const char *)data, size) : 0 };
}

/* Without its NUL. For a pointer whose text was not copied, the data is NULL. */
static inline struct bytes raw_text(const struct raw *raw,
				    const struct field *field)
{
	const uint8_t *pos = raw->data + raw->size,
		      *end = pos + raw->strings_size;
	struct bytes text;

	if (field->kind != FIELD_POINTER) {
		text = raw_bytes(raw, field);
		return bytes_text(text.data, text.size);
	}

	for (; end - pos > 2; pos = text.data + text.size + 1) {
		text = bytes_text(pos + 2, end - pos - 3);
		if (bytes_number((struct bytes){ pos, 2 }, false) ==
		    field->offset)
			return text;
	}
	return (struct bytes){};
}

#endif
