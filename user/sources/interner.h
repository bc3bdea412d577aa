/* SPDX-License-Identifier: GPL-2.0-only */
/* Interning: a sequence of packets writes each string once, and then uses its id. */
#ifndef SOURCES_INTERNER_H
#define SOURCES_INTERNER_H

#include <trace.pb.h>

#include "smb/writer.h"

enum interned_table {
	INTERNED_KERNEL_SYMBOLS,
	INTERNED_CATEGORIES,
	INTERNED_EVENT_NAMES,
	INTERNED_ANNOTATION_NAMES,
	INTERNED_ANNOTATION_TEXTS,

	/* Those of call stacks, which are allowed more memory. */
	INTERNED_FUNCTION_NAMES,
	INTERNED_BUILD_IDS,
	INTERNED_PATH_PARTS,
	INTERNED_SOURCE_PATHS,

	/* These hold encoded messages rather than strings. */
	INTERNED_MAPPINGS,
	INTERNED_FRAMES,
	INTERNED_CALLSTACKS,
	INTERNED_SOURCE_LOCATIONS,
	NR_INTERNED_TABLES
};

struct interner;

/* It needs a reset before its first use. */
struct interner *interner_new(struct smb_writer *writer);
void interner_free(struct interner *interner);
/* These two hold from the next reset on. @defaults is borrowed. */
void interner_count_from(struct interner *interner, uint64_t first_id);
void interner_set_defaults(struct interner *interner,
			   const TracePacketDefaults *defaults);

/* Between packets: starts afresh, in what may be a new sequence. */
void interner_reset(struct interner *interner, bool new_sequence);
/* The same, if the tables have grown too large. Returns whether they had. */
bool interner_trim(struct interner *interner);
/* Ids stay valid until this changes. It is never 0, and no two interners share one. */
uint64_t interner_epoch(const struct interner *interner);

uint64_t interner_id(struct interner *interner, enum interned_table table,
		     const char *text);
/* Of a string's bytes, or of a message's encoded fields without its id. */
uint64_t interner_id_of(struct interner *interner, enum interned_table table,
			const void *data, size_t size);
/* Defines the new ids, as a field of the packet that first uses them. */
void interner_write(struct interner *interner);

/* Opens a packet that uses ids. Closing it defines the new ones. */
void interner_packet_begin(struct interner *interner, uint64_t time);
void interner_packet_end(struct interner *interner);

#endif
