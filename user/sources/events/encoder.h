/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes any record as an event of the open bundle, by following its plan (plan.h). */
#ifndef SOURCES_EVENTS_ENCODER_H
#define SOURCES_EVENTS_ENCODER_H

#include "base/spread.h"
#include "sources/events/plan.h"
#include "sources/events/raw.h"
#include "tables/inodes.h"
#include "sources/interner.h"
#include "sources/slices/tracks.h"
#include "tables/symbols.h"

#define KNOWN_FUNCTIONS_BITS 6

/* Events name few functions, and naming one is slow. */
struct known_function {
	uint64_t address;
	uint64_t id;
};

/* The end of a time's varint: all but its first four bytes. */
struct time_high {
	uint64_t last; /* the latest time that ends so */
	uint64_t size;
	uint8_t bytes[8];
};

/* From @symbols to @initial, each may be NULL if no record will need it. */
struct encoder {
	struct smb_writer *writer;
	struct interner *interner;
	struct symbols *symbols;
	struct inodes *inodes;
	struct tracks *tracks;
	struct mounts *mounts;
	struct initial *initial;
	struct known_function functions[1 << KNOWN_FUNCTIONS_BITS];
	struct time_high time;
};

/* Where and when a record was written. */
struct origin {
	uint64_t time;
	uint32_t tid;
	unsigned int cpu;
};

void encoder_write(struct encoder *encoder, const struct plan *plan,
		   const struct raw *raw, const struct origin *origin);
uint64_t encoder_look_up(struct encoder *encoder, uint64_t address,
			 uint64_t time);

/* Call it for each bundle: between two, the interner and the symbols can change. */
static inline void encoder_forget(struct encoder *encoder)
{
	memset(encoder->functions, 0, sizeof(encoder->functions));
}

static inline struct known_function *encoder_known(struct encoder *encoder,
						   uint64_t address)
{
	return &encoder->functions[spread(address, KNOWN_FUNCTIONS_BITS)];
}

/* The interned name of the function that held @address at @time, or 0. */
static inline uint64_t encoder_symbol(struct encoder *encoder, uint64_t address,
				      uint64_t time)
{
	const struct known_function *known = encoder_known(encoder, address);

	return known->address == address ?
		       known->id :
		       encoder_look_up(encoder, address, time);
}

#endif
