/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The records of the calls ring: system calls with what their arguments lead to, and
 * hits of function probes. A change here needs a new RINGSIDE_RING_VERSION.
 *
 * The module knows nothing of any call's meaning. The reader gives it a plan for each,
 * which says what to copy.
 */
#ifndef _UAPI_RINGSIDE_CALLS_H
#define _UAPI_RINGSIDE_CALLS_H

#include "records.h"

/* A call's id is its number, with this bit if that is in the table of 32-bit calls. */
#define RINGSIDE_CALL_32	0x400
#define RINGSIDE_NR_CALL_IDS	0x800
/* The calls of a multiplexer, such as i386's socketcall(), are numbered from here. */
#define RINGSIDE_FIRST_SUBCALL	1000

#define RINGSIDE_OPERANDS_MAX	4
/* The most bytes that are copied of an array, an address or a text. */
#define RINGSIDE_ARRAY_MAX	128
#define RINGSIDE_STRING_MAX	4096

enum ringside_capture {
	RINGSIDE_CAPTURE_NONE,		/* ends a plan */
	RINGSIDE_CAPTURE_FILE,		/* a descriptor's object, as in waits.h */
	RINGSIDE_CAPTURE_STRING,	/* without its NUL */
	RINGSIDE_CAPTURE_STRINGS,	/* a list like argv; each ends in a NUL unless it is cut */
	RINGSIDE_CAPTURE_STRUCT,	/* of @size bytes */
	RINGSIDE_CAPTURE_ARRAY,		/* the next argument counts elements of @size bytes */
	RINGSIDE_CAPTURE_ADDRESS,	/* the next argument points to its size */
	RINGSIDE_CAPTURE_MESSAGE,	/* the msg_name of a struct msghdr */
	RINGSIDE_NR_CAPTURES
};

/* As an operand's index. It can only be a descriptor. */
#define RINGSIDE_RESULT		RINGSIDE_SYSCALL_ARGS

struct ringside_operand {
	__u8 capture;
	__u8 index;			/* of the argument, from 0 */
	__u8 size;
	__u8 at_exit;			/* it is copied then, if the call has succeeded */
};

struct ringside_call_plan {
	__u16 id;
	/* The first argument chooses a call, and the second points to its 32-bit arguments. */
	__u8 is_multiplexer;
	__u8 has_exit;			/* some operand is copied at the exit */
	struct ringside_operand operands[RINGSIDE_OPERANDS_MAX];
};

/* What was copied for one operand. One that could not be read has no item. */
struct ringside_item {
	__u8 index;
	__u8 is_cut;
	__u16 size;			/* of @data */
	__u8 data[];
} __attribute__((packed));

/*
 * RINGSIDE_REC_CALL_ENTER, and RINGSIDE_REC_CALL_AGAIN. The second is another look at the
 * same call, after the kernel has faulted in what the first could not read. It also comes
 * for a call that seccomp may have refused, which has no entry.
 */
struct ringside_call_enter {
	struct ringside_sized sized;
	__u16 id;
	__u64 args[RINGSIDE_SYSCALL_ARGS];
	__u8 items[];
} __attribute__((packed));

struct ringside_call_exit {
	struct ringside_sized sized;
	__u16 id;
	__s64 result;
	__u8 items[];
} __attribute__((packed));

/*
 * RINGSIDE_REC_HIT: a probed instruction is about to run, or a kernel function is called.
 * RINGSIDE_REC_RETURN: that function returns, with the @sp of its call.
 */
struct ringside_hit {
	struct ringside_sized sized;
	__u32 probe;			/* the id that it was added with */
	__u64 sp;
} __attribute__((packed));

#endif
