/* SPDX-License-Identifier: GPL-2.0-only */
/* One heap's sampled allocations, and their sums by call stack. */
#ifndef SOURCES_PROFILES_HEAP_H
#define SOURCES_PROFILES_HEAP_H

#include "sources/profiles/event.h"

struct usage {
	uint64_t bytes;
	uint64_t count;
};

struct change {
	struct usage allocated;
	struct usage freed;
};

struct heap;

struct heap *heap_new(void);
void heap_free(struct heap *heap);

/* Live allocations that @sample overlaps are counted as freed. */
void heap_allocate(struct heap *heap, const struct profile_event *sample);
/* With @size 0, all of the allocation at @address. */
void heap_release(struct heap *heap, uint64_t address, uint64_t size);

/* Allocations that are live, and call stacks with a change to be taken. */
size_t heap_nr_live(const struct heap *heap);
uint64_t heap_size(const struct heap *heap);
size_t heap_nr_changes(const struct heap *heap);
/* Moves one pending change to @change, and returns a reference to its stack. */
struct stack *heap_take_change(struct heap *heap, struct change *change);
/* Forgets the past, as if all that is live had just been allocated. */
void heap_restart(struct heap *heap);

static inline void usage_add(struct usage *sum, struct usage more)
{
	sum->bytes += more.bytes;
	sum->count += more.count;
}

#endif
