/* SPDX-License-Identifier: GPL-2.0-only */
/* Maps the module's per-CPU rings and reads them. uapi/ring.h explains the barriers. */
#ifndef CAPTURE_RING_H
#define CAPTURE_RING_H

#include "capture/control.h"
#include "uapi/ring.h"

#define KIND_BIT(name) (1U << RINGSIDE_RING_##name)
#define PROFILE_KINDS (KIND_BIT(STACKS) | KIND_BIT(SPACES))
#define ALL_KINDS (~0U)

struct ring {
	const struct ringside_ring *shared;
	struct ringside_cursor *cursor;
	const uint8_t *data;
	uint64_t size;
	uint64_t head; /* as last noted */
	uint64_t tail;
	uint64_t events; /* consumed */
	uint64_t lost;	 /* as far as spans have reported it */
};

/* Unread records that lie in one block. */
struct span {
	const struct ringside_block *block;
	const uint8_t *pos;
	const uint8_t *end;
	uint64_t lost; /* just before them */
};

struct rings {
	unsigned int cpus;
	struct ring (*of)[RINGSIDE_NR_KINDS]; /* by CPU */
	struct capture_layout layout;
	void *cursors;
	void *map;
};

struct tally {
	uint64_t events;
	uint64_t lost;
	uint64_t marked; /* of the lost, how many have been reported so far */
};

struct rings *rings_map(int device, const struct capture_layout *layout,
			GError **error);
/* Over memory that the caller owns, laid out as the module would. */
struct rings *rings_wrap(const struct capture_layout *layout, void *cursors,
			 void *map);
void rings_free(struct rings *rings);

/* Makes what has been written so far, and no more, readable. */
void rings_note_heads(struct rings *rings, enum ringside_ring_kind kind);
struct tally rings_tally_cpu(const struct rings *rings, unsigned int cpu,
			     unsigned int kinds);
struct tally rings_tally(const struct rings *rings);

/* For one ring. Returns the head. */
uint64_t ring_note_head(struct ring *ring);
/* Every record that the kernel has dropped, reported or not. */
uint64_t ring_lost(const struct ring *ring);
/* False once the noted head is reached. A loss is reported once. */
bool ring_peek(struct ring *ring, struct span *span);
/* Adds to the count that the module's status shows. */
void ring_add_events(struct ring *ring, uint64_t events);
/* Gives the space below @span's pos back to the kernel. */
void ring_consume(struct ring *ring, const struct span *span, uint64_t events);
/* After the recording has stopped and the ring is read: the loss at its end. */
uint64_t ring_take_last_loss(struct ring *ring);

static inline uint64_t record_time(uint64_t block_time,
				   const struct ringside_header *header)
{
	return block_time + (int32_t)(header->time - (uint32_t)block_time);
}

/* @time is the last record's in its block. A nested one can be stamped earlier. */
static inline uint64_t next_time(uint64_t time,
				 const struct ringside_header *header)
{
	int32_t step = header->time - (uint32_t)time;

	if (__builtin_expect_with_probability(step < 0, 0, 1))
		return time;
	return time + (uint32_t)step;
}

#endif
