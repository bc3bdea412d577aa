/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The memory that a recording shares with its reader.
 *
 *   offset 0            struct ringside_cursor[rings]      reader writes
 *   offset cursor-size  struct ringside_ring[rings]        kernel writes
 *                       each ring's blocks
 *
 * These are two mappings, and the second can never be made writable. Ring
 * cpu * RINGSIDE_NR_KINDS + kind belongs to that CPU. Positions count bytes
 * since the start and do not wrap; the offset in a ring is position % size.
 *
 *   kernel                             reader
 *   (A) acquire cursor.tail            (C) acquire ring.head
 *       write records                      read records below it
 *   (B) release ring.head              (D) release cursor.tail
 *
 * B pairs with C, so that a record is whole before it is read. D pairs with
 * A, so that it has been read before its space is used again.
 *
 * In flight mode, some rings ignore the cursor and overwrite their oldest block:
 *
 *       write the block's new seq          copy a block below head
 *   (E) write barrier                  (F) read barrier
 *       write the rest of it               keep it if its seq is still right
 */
#ifndef _UAPI_RINGSIDE_RING_H
#define _UAPI_RINGSIDE_RING_H

#include "netlink.h"
#include "records.h"

/* Covers this file and the records, which change freely between versions. */
#define RINGSIDE_RING_VERSION	8
#define RINGSIDE_RING_ABI	(RINGSIDE_PLAIN_CHECKSUM << 8 | RINGSIDE_RING_VERSION)

/* A child of the reader counts as the reader if it has not exec'd and its name begins so. */
#define RINGSIDE_HELPER_PREFIX	"ringside-"
/* The one helper that does exec, to confine itself. */
#define RINGSIDE_PARSER_NAME	RINGSIDE_HELPER_PREFIX "parse"

#define RINGSIDE_BLOCK_SIZE	8192UL
#define RINGSIDE_RING_SIZE_MIN	(4 * RINGSIDE_BLOCK_SIZE)
#define RINGSIDE_RING_SIZE_MAX	0x40000000UL

/*
 * Each CPU has a ring of each kind, so that one kind of record cannot crowd out another.
 * The hot ring takes the frequent events. enum ringside_type lists what the others take.
 */
enum ringside_ring_kind {
	RINGSIDE_RING_HOT,
	RINGSIDE_RING_IDENTITY,
	RINGSIDE_RING_DETAIL,
	RINGSIDE_RING_CALLS,
	RINGSIDE_RING_FILES,
	RINGSIDE_RING_STACKS,
	RINGSIDE_RING_SPACES,
	RINGSIDE_NR_KINDS
};

#define ringside_is_for_profiles(kind)	((kind) >= RINGSIDE_RING_STACKS)
#define ringside_is_overwritten(kind) \
	((kind) == RINGSIDE_RING_HOT || (kind) == RINGSIDE_RING_DETAIL || \
	 (kind) == RINGSIDE_RING_CALLS)

/* What decides the sizes of a recording's other rings, beside that of its hot ones. */
#define RINGSIDE_FOR_FLIGHT	0x1
#define RINGSIDE_FOR_FILE_NAMES	0x2
#define RINGSIDE_FOR_PROFILES	0x4
#define RINGSIDE_FOR_CALLS	0x8

static inline __u64 ringside_clamp(__u64 size, __u64 least, __u64 most)
{
	return size < least ? least : size > most ? most : size;
}

/* Before it is rounded up to a page. The reader needs this too, to stay within its memory. */
static inline __u64 ringside_kind_size(__u64 hot_size, int kind, unsigned int needs)
{
	/* In flight mode the size buys history, which rings that are read do not hold. */
	int is_capped = needs & RINGSIDE_FOR_FLIGHT && !ringside_is_overwritten(kind);

	if (kind == RINGSIDE_RING_HOT)
		return hot_size;
	if (kind == RINGSIDE_RING_CALLS)
		return needs & RINGSIDE_FOR_CALLS ? hot_size : 0;
	if (ringside_is_for_profiles(kind) && !(needs & RINGSIDE_FOR_PROFILES))
		return 0;
	if (kind == RINGSIDE_RING_STACKS)
		return ringside_clamp(2 * hot_size, 4UL * RINGSIDE_STACK_SIZE_MAX,
				      is_capped ? 8 << 20 : RINGSIDE_RING_SIZE_MAX);
	if (kind == RINGSIDE_RING_FILES && !(needs & RINGSIDE_FOR_FILE_NAMES))
		return RINGSIDE_RING_SIZE_MIN;
	return ringside_clamp(hot_size / 4, 256 << 10,
			      is_capped ? 2 << 20 : RINGSIDE_RING_SIZE_MAX);
}

/**
 * struct ringside_ring - what the kernel says about a ring
 * @head: records below this position are whole
 * @lost: records dropped so far
 * @offset: of the first block, in the read-only mapping
 * @size: a power of two, or 0 for a ring or a CPU that the recording lacks
 */
struct ringside_ring {
	__u64 head;
	__u64 lost;
	__u64 offset;
	__u64 size;
} __attribute__((aligned(128)));

/**
 * struct ringside_cursor - what the reader says about a ring
 * @tail: records below this position are read; the kernel uses it only to find free space
 * @events: how many those were; only repeated in status replies
 */
struct ringside_cursor {
	__u64 tail;
	__u64 events;
};

enum ringside_clock {
	RINGSIDE_CLOCK_BOOTTIME = 1,
};

/**
 * struct ringside_block - the header of a block, which can be decoded without any other
 * @seq: the block's position / RINGSIDE_BLOCK_SIZE
 * @time: of the first record; the others are within 2^31 ticks of it
 * @lost: the ring's lost count when the block was opened
 * @task: who was running then, as ringside_task_word()
 * @length: bytes in use with this header, once head has left the block
 * @clock: enum ringside_clock
 * @reserved: zero
 *
 * Records follow without padding, and none reaches the block's last byte: a
 * position on a block boundary always means that no block is open.
 */
struct ringside_block {
	__u64 seq;
	__u64 time;
	__u64 lost;
	__u32 task;
	__u16 length;
	__u8 clock;
	__u8 reserved;
};

/* A tid has at most 22 bits, and a priority runs from -1 to 139. */
#define ringside_task_word(tid, prio)	((__u32)(tid) << 8 | (__u8)(prio))
#define ringside_word_tid(word)		((word) >> 8)
#define ringside_word_prio(word)	((__u8)((word) + 1) - 1)

#endif
