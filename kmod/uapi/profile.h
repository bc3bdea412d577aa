/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The records of profiles. A change here needs a new RINGSIDE_RING_VERSION. */
#ifndef _UAPI_RINGSIDE_PROFILE_H
#define _UAPI_RINGSIDE_PROFILE_H

#include "records.h"

/* Task, softirq, hardirq and NMI, each of which may be writing a sample. */
#define RINGSIDE_NR_LEVELS	4
#define RINGSIDE_FRAMES_MAX	127
#define RINGSIDE_REGS_MAX	33
/* A copy of a user stack begins this far below its pointer. */
#define RINGSIDE_RED_ZONE	128

/* Part of a copied user stack. The pieces come in order, before their sample. */
struct ringside_stack_piece {
	struct ringside_sized sized;
	__u32 offset;
	__u8 level;
	__u8 data[];
} __attribute__((packed));

#define RINGSIDE_SAMPLE_IN_USER		0x1
#define RINGSIDE_SAMPLE_32_BIT		0x2
#define RINGSIDE_SAMPLE_KERNEL_CUT	0x4
#define RINGSIDE_SAMPLE_USER_CUT	0x8	/* the stack goes on past its copy */
#define RINGSIDE_SAMPLE_READER		0x10	/* of the reader, whose user stack is left out */

#define RINGSIDE_WOKEN_BY_IRQ	0xffffffff

/*
 * @words holds the kernel's frames, innermost first, and then the user's
 * registers, in DWARF's order and with the program counter last.
 */
struct ringside_sample {
	struct ringside_sized sized;
	__u32 tgid;
	__u32 exec_id;
	__u64 weight;			/* the counter's period, ns, or bytes */
	__u64 address;			/* of an allocation */
	__u64 size;			/* of an allocation */
	__u32 waker;			/* of a wait; 0 if unknown */
	__u32 stack_size;
	__u8 level;
	__u8 flags;
	__u8 nr_frames;
	__u8 nr_regs;
	__u64 words[];
} __attribute__((packed));

struct ringside_release {
	struct ringside_sized sized;
	__u32 tgid;
	__u64 address;
	__u64 size;			/* of an unmapping */
} __attribute__((packed));

/* A process's address space. An exec makes a new one, with a higher @exec_id. */
struct ringside_space {
	struct ringside_sized sized;
	__u32 tgid;
	__u32 own_tgid;			/* in its own pid namespace */
	__u32 parent;			/* after a fork, the tgid it was copied from */
	__u32 exec_id;
	__u32 uid;
	__u64 start_time;		/* boot clock */
} __attribute__((packed));

/* Tells a file from one that takes its place. All 0 if there is no file. */
struct ringside_version {
	__u32 dev;
	__u64 ino;
	__u64 size;
	__s64 mtime;			/* ns */
} __attribute__((packed));

#define RINGSIDE_BUILD_ID_MAX	32

/* An executable mapping. @path is as in struct ringside_file, a name like [vdso], or empty. */
struct ringside_mapping {
	struct ringside_space space;
	__u64 start;
	__u64 end;
	__u64 offset;
	struct ringside_version version;
	__u8 build_id_size;		/* 0 unless it was in the page cache */
	__u8 build_id[RINGSIDE_BUILD_ID_MAX];
	/* It is anonymous memory in place of the program's code. @offset counts from that. */
	__u8 is_moved;
	__u32 path_dev;
	char path[];
} __attribute__((packed));

/*
 * A program reports on its heap with a call that needs no privilege, and does
 * nothing unless a recording has that tag:
 *
 *	prctl(RINGSIDE_HEAP_CALL, tag << 8 | type, address, size, weight)
 *
 * The type is that of the record to be written, or 0 to count one as lost.
 */
#define RINGSIDE_HEAP_CALL	0x52534850

#endif
