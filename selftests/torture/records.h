/* SPDX-License-Identifier: GPL-2.0-only */
/* A reader that trusts nothing: a torn record or a missing block is a failure. */
#ifndef TORTURE_RECORDS_H
#define TORTURE_RECORDS_H

#include "capture/ring.h"
#include "support.h"
#include "uapi/waits.h"

struct census {
	uint64_t of_type[RINGSIDE_NR_TYPES];
	/* Of the self-checking records, by writer. */
	uint64_t numbered[PEST_INNER + 1];
	/* If this is set, each writer's numbers must rise. */
	bool ordered;
	uint32_t next[PEST_INNER + 1];
	/* Their times lie between this and their reading, by the boot clock. */
	uint64_t since;
	/* It may be NULL. */
	void (*on_long_waking)(const struct ringside_long_waking *waking);
};

static inline const struct ringside_object *
first_object(const struct ringside_wait *wait)
{
	return (const void *)(wait + 1);
}

static inline const struct ringside_object *
next_object(const struct ringside_object *object)
{
	return (const void *)((const char *)object + object->size);
}

uint64_t boot_ns(void);
/* Reads and checks all that has been written so far. */
void census_take(struct census *census, struct ring *ring,
		 enum ringside_ring_kind kind);
uint64_t census_numbered(const struct census *census);

#endif
