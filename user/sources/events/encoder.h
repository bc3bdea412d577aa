/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes any record as an event of the open bundle, by following its plan (plan.h). */
#ifndef SOURCES_EVENTS_ENCODER_H
#define SOURCES_EVENTS_ENCODER_H

#include "sources/events/plan.h"
#include "sources/events/raw.h"
#include "tables/inodes.h"
#include "sources/interner.h"
#include "sources/slices/tracks.h"
#include "tables/symbols.h"

/* The last five may be NULL, if no record will need them. */
struct encoder {
	struct smb_writer *writer;
	struct interner *interner;
	struct symbols *symbols;
	struct inodes *inodes;
	struct tracks *tracks;
	struct mounts *mounts;
	struct initial *initial;
};

/* Where and when a record was written. */
struct origin {
	uint64_t time;
	uint32_t tid;
	unsigned int cpu;
};

void encoder_write(const struct encoder *encoder, const struct plan *plan,
		   const struct raw *raw, const struct origin *origin);
/* The interned name of the function that held @address at @time, or 0. */
uint64_t encoder_symbol(const struct encoder *encoder, uint64_t address,
			uint64_t time);

#endif
