/* SPDX-License-Identifier: GPL-2.0-only */
/* What a cut keeps, and how its passes refer to a part of the trace. */
#ifndef ANALYSIS_CUT_BOUNDS_H
#define ANALYSIS_CUT_BOUNDS_H

#include "analysis/cut/census.h"

struct bounds {
	const struct extent *extent;
	struct period window;
	/* Of the events that are copied. At the trace's end, a poll comes a little late. */
	struct period kernel;
	struct period polls;
	struct period others;
	const struct census *census; /* NULL without a filter */
};

/* A packet is at most 128 MiB. */
#define PLACE_OFFSET_BITS 27

/* A packet that a pass has come to. */
struct spot {
	struct parts parts;
	uint64_t place;
};

/* The same in every pass, and later for what comes later in the trace. */
static inline uint64_t place_of(const struct spot *spot, struct proto entry)
{
	return spot->place + (entry.pos - spot->parts.payload.pos);
}

static inline void spot_next(struct spot *spot, struct proto packet)
{
	spot->parts = parts_of(packet);
	spot->place += 1ULL << PLACE_OFFSET_BITS;
}

#endif
