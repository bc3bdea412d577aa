/* SPDX-License-Identifier: GPL-2.0-only */
/* A plan says which field of a record goes to which field of a protobuf event. */
#ifndef SOURCES_EVENTS_PLAN_H
#define SOURCES_EVENTS_PLAN_H

#include "wire/typed.h"
#include "capture/format.h"
#include "sources/events/stencil.h"

enum conversion {
	AS_IS,
	TO_SYMBOL_ID,
	TO_LAST_COMPONENT,
	TO_BOOLEAN,
	PAGES_TO_BYTES,
	FROM_CPU, /* which wrote the record; there is no field */
};

struct step {
	const struct field *from;
	const struct typed_field *to; /* NULL in the generic form */
	enum conversion conversion;
};

#define PLAN_INODES_MAX 4

struct plan {
	struct plan *next; /* another event made from the same record */
	const char *name;  /* without its subsystem */
	uint32_t tag;	   /* in FtraceEvent */
	bool is_log;	   /* its first step is a line of the kernel log */
	bool has_functions;
	bool is_used; /* an event has been written by it */

	/*
	 * The device that @inodes are on, as a number or as the name of a
	 * disk's writeback device. NULL if the record has no inodes.
	 */
	const struct field *device;
	const struct field *inodes[PLAN_INODES_MAX + 1];

	struct stencil stencil;
	unsigned int nr_steps;
	struct step steps[];
};

/* Borrows @name and @format's fields. Returns memory that g_free() takes. */
struct plan *plan_new(const char *name, const struct format *format);

#endif
