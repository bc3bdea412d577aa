/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of an event's record, as tracefs describes it. */
#ifndef CAPTURE_FORMAT_H
#define CAPTURE_FORMAT_H

#include <stdint.h>
#include <sys/sysmacros.h>

#include "base/error.h"
#include "uapi/records.h"

enum field_kind {
	FIELD_NUMBER,
	FIELD_DEVICE,	/* a number: the kernel's dev_t */
	FIELD_FUNCTION, /* a number: a code address */
	FIELD_POINTER,	/* a number, unless the module has copied its text */
	FIELD_TEXT,
	FIELD_ARRAY, /* of numbers */
};

enum field_place {
	PLACE_FIXED,
	PLACE_ABSOLUTE, /* the field says where the data is: __data_loc */
	PLACE_RELATIVE, /* counting from its own end: __rel_loc */
	PLACE_REST,	/* up to the record's end */
};

struct field {
	const char *name;
	enum field_kind kind;
	enum field_place place;
	uint16_t offset;
	uint16_t size;
	uint8_t element_size; /* of an array */
	bool is_signed;
};

struct format {
	uint32_t id;
	const struct field *fields; /* ended by a NULL name */
};

/* @folder is an event's in tracefs. Returns memory that g_free() takes. */
struct format *format_read(const char *folder, GError **error);

const struct field *format_find(const struct format *format, const char *name);

static inline bool field_is_number(const struct field *field)
{
	return field->kind < FIELD_TEXT;
}

/* Converts a device number from the kernel's encoding to that of stat(). */
static inline uint64_t user_device(uint32_t device)
{
	return makedev(device >> 20, device & 0xfffff);
}

/* The device of an inode, without its subvolume. */
static inline uint64_t plain_device(uint64_t device)
{
	return device & ((1ULL << RINGSIDE_SUBVOLUME_SHIFT) - 1);
}

#endif
