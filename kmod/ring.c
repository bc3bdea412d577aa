// SPDX-License-Identifier: GPL-2.0-only
/* The rare half of the writer: new blocks, losses and waking the reader. */

#include <linux/cpumask.h>
#include <linux/ktime.h>

#include "ring.h"

/* Each failed attempt means that another writer nested, and succeeded. */
#define RS_MAX_ATTEMPTS	16

/* A record's time is short, and the fast path may go on for a span past this. */
#define RS_BLOCK_LIFE_NS	(S32_MAX - 2 * RS_CLOCK_SPAN_NS)

/* A later clock is always more than a block's life away from this. */
#define RS_EPOCH_EXPIRED	BIT_ULL(63)

static struct ringside_block *block_at(struct rs_ring *ring, unsigned long pos)
{
	return ring->data + (pos & ring->mask & ~RS_BLOCK_MASK);
}

static bool past_watermark(struct rs_ring *ring, unsigned long head,
			   unsigned long tail)
{
	return !ring->overwrite && head - tail > ring->size / 4;
}

/* The position that the writer may not catch up with. */
static unsigned long tail_of(struct rs_ring *ring)
{
	/* Whatever the reader says, nested writers may not lap the outermost. */
	unsigned long published = READ_ONCE(ring->shared->head);
	unsigned long tail;

	if (ring->overwrite)
		return published & ~RS_BLOCK_MASK;

	/* (A), pairs with (D) */
	tail = smp_load_acquire(&ring->cursor->tail);
	return min(tail, published);
}

static void queue_wakeup(struct rs_ring *ring, unsigned long tail)
{
	/* Work queued on a dying CPU might not run until the CPU is back. */
	if (tail == READ_ONCE(ring->woken_tail) || READ_ONCE(ring->closed) ||
	    !cpu_active(smp_processor_id()))
		return;

	WRITE_ONCE(ring->woken_tail, tail);
	irq_work_queue(&ring->wakeup);
}

static void open_block(struct rs_ring *ring, unsigned long pos, u64 now, u64 lost)
{
	struct ringside_block *block = block_at(ring, pos);

	/* Not the length: a nested writer may have closed the block already. */
	block->time = now;
	block->lost = lost;
	block->task = ringside_task_word(current->pid, current->prio);
	block->clock = RINGSIDE_CLOCK_BOOTTIME;

	/* Until here, nested writers saw an older epoch, which is stricter. */
	WRITE_ONCE(ring->epoch, now);
}

/* Whether @size more bytes fit just now, even if they begin a new block. */
bool rs_ring_has_room(struct rs_ring *ring, unsigned long size)
{
	unsigned long start = ALIGN(READ_ONCE(ring->head), RINGSIDE_BLOCK_SIZE);
	unsigned long used = start - tail_of(ring);

	return used < ring->size && ALIGN(size, RINGSIDE_BLOCK_SIZE) <= ring->size - used;
}

/* Between enter and leave: counts events as lost. */
void rs_ring_drop(struct rs_ring *ring, unsigned long count)
{
	if (READ_ONCE(ring->closed))
		return;

	local_add(count, (local_t *)&ring->shared->lost);

	/* Send the next record to a new block, whose header marks the loss. */
	WRITE_ONCE(ring->epoch, RS_EPOCH_EXPIRED);
	WRITE_ONCE(ring->limit, 0);
}

/* Is a block open at @head, with room, and recent enough for a short time? */
static bool fits(struct rs_ring *ring, unsigned long head, unsigned int size, u64 now)
{
	return ((head - 1) & RS_BLOCK_MASK) < RS_BLOCK_MASK - size &&
	       now - READ_ONCE(ring->epoch) <= RS_BLOCK_LIFE_NS;
}

/*
 * Returns the record's position, or 0. The clock is not read again: if a probe
 * sat on it, every attempt would nest and fail. So a record can be a little
 * older than the one before it.
 */
static noinline unsigned long claim(struct rs_ring *ring, unsigned int size, u64 now)
{
	unsigned long head, next, tail, start;
	int attempt;
	bool room;
	u64 lost;

	for (attempt = 0; attempt < RS_MAX_ATTEMPTS; attempt++) {
		head = READ_ONCE(ring->head);
		if (fits(ring, head, size, now)) {
			if (!rs_swap_local(&ring->head, head, head + size))
				continue;
			return head;
		}

		tail = tail_of(ring);
		lost = READ_ONCE(ring->shared->lost);
		start = ALIGN(head, RINGSIDE_BLOCK_SIZE);
		room = start + RS_BLOCK_MASK - tail < ring->size;

		/* Close the block either way: nothing may follow a loss. */
		next = start;
		if (room) {
			next += sizeof(struct ringside_block) + size;
			/* Before the claim, after which nested writers fill it. */
			WRITE_ONCE(block_at(ring, start)->seq, start / RINGSIDE_BLOCK_SIZE);
			/* (E), pairs with (F) */
			smp_wmb();
		}
		if (!rs_swap_local(&ring->head, head, next))
			continue;
		if (head != start)
			block_at(ring, head)->length = head & RS_BLOCK_MASK;

		if (past_watermark(ring, next, tail))
			queue_wakeup(ring, tail);
		if (!room)
			break;
		open_block(ring, start, now, lost);
		return next - size;
	}
	return 0;
}

/* Shuts the fast path, and returns whether it has a line to open with. */
static bool renew_clock(struct rs_ring *ring)
{
	/* The writer that this one interrupted may be reading it. */
	if (ring->depth > 1)
		return false;

	WRITE_ONCE(ring->limit, 0);
	barrier();
	return rs_clock_copy(&ring->clock);
}

/* If a nested writer has left the block of @pos, this lets nothing through. */
static void open_fast_path(struct rs_ring *ring, unsigned long pos)
{
	WRITE_ONCE(ring->limit, pos | RS_BLOCK_MASK);
	if (READ_ONCE(ring->epoch) == RS_EPOCH_EXPIRED || READ_ONCE(ring->closed))
		WRITE_ONCE(ring->limit, 0);
}

/* For a block's first record, and the first after each of the timekeeper's updates. */
noinline void *rs_ring_reserve_rarely(struct rs_ring *ring, u8 type, unsigned int size)
{
	struct ringside_header *header;
	unsigned long pos;
	bool has_line;
	u64 now;

	if (unlikely(ring->depth > RS_MAX_DEPTH || READ_ONCE(ring->closed)))
		goto drop;

	/* In this order, the line ends within a span of now. */
	has_line = renew_clock(ring);
	now = ktime_get_boot_fast_ns();

	pos = READ_ONCE(ring->head);
	if (unlikely(!fits(ring, pos, size, now) || !rs_swap_local(&ring->head, pos, pos + size))) {
		pos = claim(ring, size, now);
		if (!pos)
			goto drop;
	}
	if (has_line)
		open_fast_path(ring, pos);

	header = ring->data + (pos & ring->mask);
	header->type = type;
	header->time = now;
	return header;

drop:
	if (type != RINGSIDE_REC_RUNNING)
		rs_ring_drop(ring, 1);
	return NULL;
}

static noinline void *reserve_by_source(struct rs_ring *ring, u8 type, unsigned int size)
{
	return rs_ring_retry(ring, type, size);
}

/* Two tail calls, so that neither way saves the other's registers. */
void *rs_ring_reserve_slow(struct rs_ring *ring, u8 type, unsigned int size)
{
	if (ring->clock.source)
		return reserve_by_source(ring, type, size);
	return rs_ring_reserve_rarely(ring, type, size);
}

/* Between enter and leave: the last record must be read at once. */
void rs_ring_hurry(struct rs_ring *ring)
{
	WRITE_ONCE(ring->urgent, READ_ONCE(ring->head));
	queue_wakeup(ring, READ_ONCE(ring->cursor->tail));
}

/* By the private head, since the wake-up can overtake the publishing. */
bool rs_ring_wants_reader(struct rs_ring *ring)
{
	unsigned long tail = READ_ONCE(ring->cursor->tail);

	return tail < READ_ONCE(ring->urgent) ||
	       past_watermark(ring, READ_ONCE(ring->head), tail);
}

/* The time from which an overwriting ring is whole; 0 if it has lost nothing. */
u64 rs_ring_oldest(struct rs_ring *ring)
{
	unsigned long next = ALIGN(READ_ONCE(ring->head), RINGSIDE_BLOCK_SIZE);

	if (!ring->overwrite || next <= ring->size)
		return 0;
	/* Not the very oldest, which may be going. */
	return READ_ONCE(block_at(ring, next + RINGSIDE_BLOCK_SIZE)->time);
}

/*
 * Call this on the ring's own CPU, unless that is offline. Returns false if it
 * interrupted a writer, which may yet publish its record.
 */
bool rs_ring_close(struct rs_ring *ring)
{
	WRITE_ONCE(ring->closed, true);
	WRITE_ONCE(ring->limit, 0);
	return !READ_ONCE(ring->depth) &&
	       READ_ONCE(ring->head) == READ_ONCE(ring->shared->head);
}

/* A ring of size 0 never has room, so it counts everything as lost. */
void rs_ring_init(struct rs_ring *ring, struct ringside_ring *shared,
		  struct ringside_cursor *cursor, void *map)
{
	BUILD_BUG_ON(sizeof(local_t) != sizeof(shared->lost));

	ring->data = map + shared->offset;
	ring->size = shared->size;
	ring->mask = shared->size - 1;
	ring->shared = shared;
	ring->cursor = cursor;
	ring->woken_tail = ULONG_MAX;
}
