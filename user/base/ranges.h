/* SPDX-License-Identifier: GPL-2.0-only */
/* A GTree of things that each take up a range of addresses, with no overlaps. */
#ifndef BASE_RANGES_H
#define BASE_RANGES_H

#include <glib.h>
#include <stdint.h>

/* The first member of each thing in the tree. It may not be empty. */
struct range {
	uint64_t start;
	uint64_t end;
};

GTree *ranges_new(void);
/* Takes @thing, which is for g_free(). */
void ranges_add(GTree *ranges, void *thing);
void ranges_remove(GTree *ranges, const struct range *range);
/* The lowest that overlaps @range, or NULL. */
void *ranges_first_in(GTree *ranges, struct range range);

#endif
