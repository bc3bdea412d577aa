/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks up the protobuf message, if any, that Perfetto has for a kernel event. */
#ifndef WIRE_TYPED_H
#define WIRE_TYPED_H

#include <glib.h>
#include <stdint.h>

enum typed_type {
	TYPED_INT32,
	TYPED_UINT32,
	TYPED_INT64,
	TYPED_UINT64,
	TYPED_STRING,
	TYPED_BYTES,
};

struct typed_field {
	const char *name;
	uint8_t tag;
	uint8_t type; /* enum typed_type */
	uint8_t repeated;
};

struct typed_message {
	const char *name;
	uint32_t tag;			  /* in FtraceEvent */
	const struct typed_field *fields; /* ended by a NULL name */
};

/* @name is an event's, without its subsystem. NULL if it has no message. */
const struct typed_message *typed_find(const char *name);
/* Adds every message that a trace may hold, also those no longer written. */
void typed_index(GHashTable *by_tag);

#endif
