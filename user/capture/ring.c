// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>

#include "capture/ring.h"

struct rings *rings_wrap(const struct capture_layout *layout, void *cursors,
			 void *map)
{
	struct rings *rings = g_new0(struct rings, 1);
	struct ringside_cursor *cursor = cursors;
	const struct ringside_ring *shared = map;

	rings->cpus = layout->cpus;
	rings->layout = *layout;
	rings->of = g_malloc_n(rings->cpus, sizeof(*rings->of));

	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++)
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++, shared++)
			rings->of[cpu][kind] = (struct ring){
				.shared = shared,
				.cursor = cursor++,
				.data = (uint8_t *)map + shared->offset,
				.size = shared->size,
			};
	return rings;
}

struct rings *rings_map(int device, const struct capture_layout *layout,
			GError **error)
{
	void *cursors, *map = MAP_FAILED;
	struct rings *rings;

	cursors = mmap(NULL, layout->cursor_size, PROT_READ | PROT_WRITE,
		       MAP_SHARED, device, 0);
	if (cursors != MAP_FAILED)
		map = mmap(NULL, layout->map_size, PROT_READ, MAP_SHARED,
			   device, (off_t)layout->cursor_size);
	if (map == MAP_FAILED) {
		set_errno_error(error, "cannot map the rings");
		if (cursors != MAP_FAILED)
			munmap(cursors, layout->cursor_size);
		return NULL;
	}

	rings = rings_wrap(layout, cursors, map);
	rings->cursors = cursors;
	rings->map = map;
	return rings;
}

void rings_free(struct rings *rings)
{
	if (rings->map) {
		munmap(rings->cursors, rings->layout.cursor_size);
		munmap(rings->map, rings->layout.map_size);
	}
	g_free(rings->of);
	g_free(rings);
}

uint64_t ring_note_head(struct ring *ring)
{
	/* (C), pairs with (B) */
	ring->head = __atomic_load_n(&ring->shared->head, __ATOMIC_ACQUIRE);
	return ring->head;
}

void rings_note_heads(struct rings *rings, enum ringside_ring_kind kind)
{
	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++)
		ring_note_head(&rings->of[cpu][kind]);
}

uint64_t ring_lost(const struct ring *ring)
{
	return __atomic_load_n(&ring->shared->lost, __ATOMIC_RELAXED);
}

struct tally rings_tally_cpu(const struct rings *rings, unsigned int cpu,
			     unsigned int kinds)
{
	struct tally tally = {};

	for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++) {
		if (!(kinds & 1U << kind))
			continue;
		tally.events += rings->of[cpu][kind].events;
		tally.marked += rings->of[cpu][kind].lost;
		tally.lost += MAX(ring_lost(&rings->of[cpu][kind]),
				  rings->of[cpu][kind].lost);
	}
	return tally;
}

struct tally rings_tally(const struct rings *rings)
{
	struct tally total = {};

	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++) {
		struct tally tally = rings_tally_cpu(rings, cpu, ALL_KINDS);

		total.events += tally.events;
		total.marked += tally.marked;
		total.lost += tally.lost;
	}
	return total;
}

static void set_tail(struct ring *ring, uint64_t tail)
{
	ring->tail = tail;
	/* (D), pairs with (A) */
	__atomic_store_n(&ring->cursor->tail, tail, __ATOMIC_RELEASE);
}

/* A nested writer can leave a later block with an earlier count. */
static uint64_t take_loss(struct ring *ring, uint64_t total)
{
	uint64_t lost = total > ring->lost ? total - ring->lost : 0;

	ring->lost += lost;
	return lost;
}

bool ring_peek(struct ring *ring, struct span *span)
{
	while (ring->tail < ring->head) {
		uint64_t offset = ring->tail % RINGSIDE_BLOCK_SIZE;
		uint64_t start = ring->tail - offset;
		const uint8_t *data = ring->data + (start & (ring->size - 1));
		const struct ringside_block *block = (const void *)data;
		bool closed = ring->head - start >= RINGSIDE_BLOCK_SIZE;
		uint64_t length = closed ? block->length : ring->head - start;

		offset = MAX(offset, sizeof(*block));
		if (offset < length && length < RINGSIDE_BLOCK_SIZE &&
		    block->seq == start / RINGSIDE_BLOCK_SIZE) {
			*span = (struct span){
				.block = block,
				.pos = data + offset,
				.end = data + length,
				.lost = take_loss(ring, block->lost),
			};
			return true;
		}
		set_tail(ring,
			 closed ? start + RINGSIDE_BLOCK_SIZE : ring->head);
	}
	return false;
}

void ring_add_events(struct ring *ring, uint64_t events)
{
	ring->events += events;
	__atomic_store_n(&ring->cursor->events, ring->events, __ATOMIC_RELAXED);
}

void ring_consume(struct ring *ring, const struct span *span, uint64_t events)
{
	uint64_t start = ring->tail - ring->tail % RINGSIDE_BLOCK_SIZE;

	ring_add_events(ring, events);
	set_tail(ring, start + (span->pos - (const uint8_t *)span->block));
}

uint64_t ring_take_last_loss(struct ring *ring)
{
	return take_loss(ring, ring_lost(ring));
}
