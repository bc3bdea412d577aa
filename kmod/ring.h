/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The writer's side of a ring. Only its own CPU writes to a ring, but an
 * interrupt or NMI may do so between any two instructions of another writer:
 *
 *	ring = rs_ring_enter(rings, kind);
 *	if (rs_ring_admits(ring)) {
 *		record = rs_ring_reserve(ring, type, sizeof(*record));
 *		if (record)
 *			fill it;
 *	}
 *	rs_ring_leave(ring);
 *
 * Space is claimed by an unlocked cmpxchg, and the outermost writer publishes
 * for all that nested inside it. uapi/ring.h letters the barriers, and probe.h
 * has the rules for what a writer may do.
 */
#ifndef _RINGSIDE_RING_H
#define _RINGSIDE_RING_H

#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>

#include "compat/local.h"
#include "probes/clock.h"
#include "uapi/ring.h"

#define RS_BLOCK_MASK	(RINGSIDE_BLOCK_SIZE - 1)

#define RS_RECORD_MAX	(RS_BLOCK_MASK - sizeof(struct ringside_block) - 1)

/* Task, softirq, hardirq and NMI, each of which may re-enter once. */
#define RS_MAX_DEPTH	8

/**
 * struct rs_ring - the private state of a ring
 * @head: where the next record goes
 * @limit: up to which rs_ring_try() may move @head: the end of the open block. It is 0,
 *	which forces the slow path, after a loss, while @clock is renewed, and while @closed.
 * @depth: writers between enter and leave
 * @clock: renewed by the outermost writer alone
 * @data: the blocks
 * @mask: their size - 1
 * @shared: in the read-only mapping
 * @epoch: the open block's time, or earlier; a record too long after it starts a new block
 * @size: as in @shared
 * @overwrite: when it is full, its oldest block goes and not the new record
 * @closed: before the start and after the stop, nothing is written or counted as lost
 * @cursor: in the writable mapping, so its contents cannot be trusted
 * @woken_tail: the reader's tail at its last wake-up; it is not woken again until that moves
 * @urgent: poll reports the ring as readable until the reader has reached this position
 * @wakeup: probes run under scheduler locks, so they cannot wake it directly
 * @owner: for the handler of @wakeup
 */
struct rs_ring {
	unsigned long head;
	unsigned long limit;
	unsigned int depth;
	struct rs_clock clock;
	void *data;
	unsigned long mask;
	struct ringside_ring *shared;

	u64 epoch;
	unsigned long size;
	bool overwrite;
	bool closed;
	struct ringside_cursor *cursor;
	unsigned long woken_tail;
	unsigned long urgent;
	struct irq_work wakeup;
	void *owner;
};

/* One CPU's rings. They are @still once they are closed and have no writer left. */
struct rs_rings {
	struct rs_ring of[RINGSIDE_NR_KINDS];
	bool still;
};

void rs_ring_init(struct rs_ring *ring, struct ringside_ring *shared,
		  struct ringside_cursor *cursor, void *map);
bool rs_ring_close(struct rs_ring *ring);
bool rs_ring_wants_reader(struct rs_ring *ring);
u64 rs_ring_oldest(struct rs_ring *ring);
void *rs_ring_reserve_rarely(struct rs_ring *ring, u8 type, unsigned int size);
/* rs_ring_retry(), out of line. */
void *rs_ring_reserve_slow(struct rs_ring *ring, u8 type, unsigned int size);
bool rs_ring_has_room(struct rs_ring *ring, unsigned long size);
void rs_ring_drop(struct rs_ring *ring, unsigned long count);
void rs_ring_hurry(struct rs_ring *ring);

/* For the scheduler's own probes, which always have preemption off. */
static __always_inline struct rs_ring *
__rs_ring_enter(struct rs_rings __percpu *rings, enum ringside_ring_kind kind)
{
	struct rs_ring *ring = &this_cpu_ptr(rings)->of[kind];

	/* Not atomic: whoever interrupts this restores what it found. */
	ring->depth++;
	barrier();
	return ring;
}

static __always_inline struct rs_ring *
rs_ring_enter(struct rs_rings __percpu *rings, enum ringside_ring_kind kind)
{
	/* Newer kernels call probes with preemption on. */
	preempt_disable_notrace();
	return __rs_ring_enter(rings, kind);
}

/* False, with the event counted as lost, if too many writers are nested. */
static __always_inline bool rs_ring_admits(struct rs_ring *ring)
{
	if (likely(ring->depth <= RS_MAX_DEPTH))
		return true;

	rs_ring_drop(ring, 1);
	return false;
}

/* The largest record that the open block could take just now. */
static inline unsigned long rs_ring_block_room(struct rs_ring *ring)
{
	unsigned long used = READ_ONCE(ring->head) & RS_BLOCK_MASK;

	return used ? RS_BLOCK_MASK - used : 0;
}

/* Reads the boot clock, for rs_ring_try_at(). If this fails, use rs_ring_reserve(). */
static __always_inline bool rs_ring_try_clock(struct rs_ring *ring, u64 *now)
{
	u64 elapsed = rs_cycles() - ring->clock.start;

	if (unlikely(!rs_clock_covers(&ring->clock, elapsed)))
		return false;

	*now = rs_clock_whole_at(&ring->clock, elapsed);
	return true;
}

/*
 * The same, where the kernel does not trust the CPU's counter. This calls its clocksource,
 * which a probe may sit on, so the depth is checked.
 */
static __always_inline bool rs_ring_try_source(struct rs_ring *ring, u64 *now)
{
	struct clocksource *source = ring->clock.source;
	u64 elapsed;

	/* A source is let go under stop_machine(), which waits for this probe. */
	if (!source || ring->depth > RS_MAX_DEPTH || !rs_clock_is_current(&ring->clock))
		return false;

	elapsed = (source->read(source) - ring->clock.start) & ring->clock.mask;
	if (unlikely(elapsed >= ring->clock.source_span || !rs_clock_is_current(&ring->clock)))
		return false;

	*now = rs_clock_whole_at(&ring->clock, elapsed);
	return true;
}

/* The whole time of a record that has just been reserved. After a loss it is garbage. */
static inline u64 rs_ring_time_of(struct rs_ring *ring, const struct ringside_header *header)
{
	u64 epoch = READ_ONCE(ring->epoch);

	return epoch + (s32)(header->time - epoch);
}

/* rs_ring_try(), for a writer that needed the time to choose its record. */
static __always_inline void *rs_ring_try_at(struct rs_ring *ring, u8 type,
					    unsigned int size, u32 time)
{
	unsigned long head = READ_ONCE(ring->head), end = head + size;
	struct ringside_header *header;

	/* A limit that is read early is of an earlier block, and lets nothing through. */
	if (unlikely(end > ring->limit || !rs_swap_local(&ring->head, head, end)))
		return NULL;

	/* The limit keeps @end in the same block, and using it spares a copy of @head. */
	OPTIMIZER_HIDE_VAR(end);
	header = ring->data + (end & ring->mask) - size;
	/* Tell the compiler that this is never NULL, so the caller's check goes. */
	if (!header)
		__builtin_unreachable();

	header->type = type;
	header->time = time;
	return header;
}

/*
 * The common case of rs_ring_reserve(); after a NULL, use rs_ring_retry().
 * The hottest probes do that in a tail call, and so have no registers to save.
 */
static __always_inline void *rs_ring_try(struct rs_ring *ring, u8 type,
					 unsigned int size)
{
	u64 elapsed = rs_cycles() - ring->clock.start;

	if (unlikely(!rs_clock_covers(&ring->clock, elapsed)))
		return NULL;
	return rs_ring_try_at(ring, type, size, rs_clock_at(&ring->clock, elapsed));
}

/* After rs_ring_try() has failed. Where every record comes this way, it is worth inlining. */
static __always_inline void *rs_ring_retry(struct rs_ring *ring, u8 type, unsigned int size)
{
	void *record = NULL;
	u64 now;

	if (rs_ring_try_source(ring, &now))
		record = rs_ring_try_at(ring, type, size, now);
	return likely(record) ? record : rs_ring_reserve_rarely(ring, type, size);
}

/* Returns a record with its header filled in, or NULL. An event is then lost. */
static __always_inline void *rs_ring_reserve(struct rs_ring *ring, u8 type,
					     unsigned int size)
{
	void *record = rs_ring_try(ring, type, size);

	return likely(record) ? record : rs_ring_reserve_slow(ring, type, size);
}

/* For a record that begins with a struct ringside_event. */
static __always_inline void *rs_ring_reserve_event(struct rs_ring *ring,
						   u8 type, unsigned int size)
{
	struct ringside_event *event = rs_ring_reserve(ring, type, size);

	if (event)
		event->tid = current->pid;
	return event;
}

/* For one that begins with a struct ringside_sized, and may be too large. */
static __always_inline void *rs_ring_reserve_sized(struct rs_ring *ring,
						   u8 type, size_t size)
{
	struct ringside_sized *sized;

	if (unlikely(size > RS_RECORD_MAX)) {
		rs_ring_drop(ring, 1);
		return NULL;
	}

	sized = rs_ring_reserve(ring, type, size);
	if (sized) {
		sized->size = size;
		sized->tid = current->pid;
	}
	return sized;
}

static __always_inline void __rs_ring_leave(struct rs_ring *ring)
{
	unsigned long head;

	barrier();
	if (unlikely(ring->depth > 1)) {
		WRITE_ONCE(ring->depth, READ_ONCE(ring->depth) - 1);
		return;
	}

	for (;;) {
		head = READ_ONCE(ring->head);
		/* (B), pairs with (C) */
		smp_store_release(&ring->shared->head, head);
		barrier();
		WRITE_ONCE(ring->depth, 0);
		barrier();

		/* A writer that nested just now left its record to us. */
		if (likely(head == ring->head))
			break;
		WRITE_ONCE(ring->depth, 1);
		barrier();
	}
}

static __always_inline void rs_ring_leave(struct rs_ring *ring)
{
	__rs_ring_leave(ring);
	preempt_enable_notrace();
}

#endif
