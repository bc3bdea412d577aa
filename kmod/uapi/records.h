/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The records in a block. A change here needs a new RINGSIDE_RING_VERSION. */
#ifndef _UAPI_RINGSIDE_RECORDS_H
#define _UAPI_RINGSIDE_RECORDS_H

#include <linux/types.h>

/* The flags of events.h. */
#define RINGSIDE_ALWAYS		0x1	/* recorded whether or not it was asked for */
#define RINGSIDE_FILTERED	0x2	/* a plain event that only selected tasks record */
#define RINGSIDE_SWITCHES	0x4	/* it also needs sched_switch's probe attached */

enum ringside_event_id {
#define RINGSIDE_EVENT(subsystem, name, ...)	RINGSIDE_EVENT_##name,
#include "events.h"
	RINGSIDE_NR_EVENTS
};

/*
 * How the outgoing task left the CPU. State n > 0 is bit n - 1 of the
 * prev_state that tracefs shows.
 */
enum ringside_state {
	RINGSIDE_STATE_RUNNABLE = 0,
	RINGSIDE_STATE_BLOCKED = 2,
	RINGSIDE_STATE_DEAD = 5,
	RINGSIDE_STATE_PREEMPTED = 9,
	RINGSIDE_NR_STATES
};

enum ringside_context {
	RINGSIDE_IN_TASK,
	RINGSIDE_IN_HARDIRQ,
	RINGSIDE_IN_SOFTIRQ,
	RINGSIDE_NR_CONTEXTS
};

/* What ended a wait. Only ringside/waits tells. */
enum ringside_ending {
	RINGSIDE_ENDING_UNKNOWN,
	RINGSIDE_ENDING_THREAD,		/* the running task */
	RINGSIDE_ENDING_SENDER,		/* a packet that the running task has just sent */
	RINGSIDE_ENDING_SIGNAL,		/* from the running task, if in its context */
	RINGSIDE_ENDING_TIMEOUT,	/* the sleeper's own timer */
	RINGSIDE_ENDING_TIMER,		/* any other */
	RINGSIDE_ENDING_PACKET,		/* from a device, or from an unknown sender */
	RINGSIDE_ENDING_DEVICE,
	RINGSIDE_ENDING_INTERRUPT,	/* any other */
	RINGSIDE_NR_ENDINGS
};

#define ringside_waking_type(ending, context) \
	(RINGSIDE_REC_WAKING + (ending) * RINGSIDE_NR_CONTEXTS + (context))

enum ringside_type {
	/* To save a byte, a switch adds its state to its type, and a waking its cause. */
	RINGSIDE_REC_SWITCH = 1,
	RINGSIDE_REC_WAKING = RINGSIDE_REC_SWITCH + RINGSIDE_NR_STATES,
	RINGSIDE_REC_SLEEP = ringside_waking_type(RINGSIDE_NR_ENDINGS, 0),	/* waits.h */

	RINGSIDE_REC_WAKING_BY = RINGSIDE_REC_SLEEP + RINGSIDE_NR_STATES,
	RINGSIDE_REC_WAKEUP,
	RINGSIDE_REC_BLOCKED,
	RINGSIDE_REC_IDLE,
	RINGSIDE_REC_SYS_ENTER,
	RINGSIDE_REC_SYS_ENTER_32,
	RINGSIDE_REC_SYS_EXIT,
	RINGSIDE_REC_SYS_EXIT_32,
	RINGSIDE_REC_DETOUR,
	RINGSIDE_REC_DETOUR_IRQ,
	/*
	 * No event: a struct ringside_switch that names the running task. It
	 * opens a quiet CPU's first block, and follows a thread through an exec,
	 * which can change its tid.
	 */
	RINGSIDE_REC_RUNNING,

#define RINGSIDE_PLAIN_EVENT(subsystem, name, ...)	RINGSIDE_REC_##name,
#include "events.h"

	/* From here on, each begins as a struct ringside_sized. */
	RINGSIDE_REC_GENERIC,
	RINGSIDE_REC_PRINT,
	RINGSIDE_REC_LONG_WAKING,	/* waits.h */

	/* The identity ring's. */
	RINGSIDE_REC_TASK_NEW,
	RINGSIDE_REC_TASK_EXEC,
	RINGSIDE_REC_TASK_RENAME,
	RINGSIDE_REC_TASK_MOVE,
	RINGSIDE_REC_TASK_EXIT,
	RINGSIDE_REC_TASK_FREE,
	RINGSIDE_REC_TASK_DUMP,
	RINGSIDE_REC_CGROUP,
	RINGSIDE_REC_CODE,
	RINGSIDE_REC_TRIGGER,		/* triggers.h */

	/* The detail ring's: what makes sense only in order across CPUs. */
	RINGSIDE_REC_BLOCK_QUEUE,	/* on a device that is stacked on others */
	RINGSIDE_REC_BLOCK_REMAP,
	RINGSIDE_REC_BLOCK_SUBMIT,
	RINGSIDE_REC_BLOCK_INSERT,
	RINGSIDE_REC_BLOCK_ISSUE,
	RINGSIDE_REC_BLOCK_COMPLETE,
	RINGSIDE_REC_FSYNC_BEGIN,
	RINGSIDE_REC_FSYNC_END,
	RINGSIDE_REC_THROTTLE,
	RINGSIDE_REC_UNTHROTTLE,
	RINGSIDE_REC_MEMORY_LIMIT,
	RINGSIDE_REC_OOM_KILL,
	RINGSIDE_REC_FREEZE,
	RINGSIDE_REC_MARK,

	/* The calls ring's. calls.h has these. */
	RINGSIDE_REC_CALL_ENTER,
	RINGSIDE_REC_CALL_AGAIN,
	RINGSIDE_REC_CALL_EXIT,
	RINGSIDE_REC_HIT,
	RINGSIDE_REC_RETURN,

	/* The files ring's. */
	RINGSIDE_REC_FILE,
	RINGSIDE_REC_FILE_GONE,

	/* The stacks ring's. profile.h has these, and those below. */
	RINGSIDE_REC_STACK_PIECE,
	RINGSIDE_REC_SAMPLE_CPU,
	RINGSIDE_REC_SAMPLE_WAIT,
	RINGSIDE_REC_SAMPLE_SLAB,
	RINGSIDE_REC_SAMPLE_MALLOC,
	RINGSIDE_REC_SAMPLE_MMAP,

	/* The spaces ring's. */
	RINGSIDE_REC_RELEASE_SLAB,
	RINGSIDE_REC_RELEASE_MALLOC,
	RINGSIDE_REC_RELEASE_MMAP,
	RINGSIDE_REC_SPACE_NEW,
	RINGSIDE_REC_SPACE_GONE,
	RINGSIDE_REC_MAPPING,
	RINGSIDE_NR_TYPES
};

/* @time holds the clock's low bits; the block's header has the rest. */
struct ringside_header {
	__u8 type;
	__u32 time;
} __attribute__((packed));

/* The outgoing task and the waker are whoever was switched in last. */
struct ringside_switch {
	struct ringside_header header;
	__u32 next;			/* ringside_task_word() */
} __attribute__((packed));

struct ringside_waking {
	struct ringside_header header;
	__u32 task;			/* ringside_task_word() */
	__u16 cpu;
} __attribute__((packed));

/* The rest carry the running task's tid, so they can be decoded without switches. */
struct ringside_wakeup {
	struct ringside_header header;
	__u32 tid;			/* 0 in an interrupt */
	__u32 task;			/* ringside_task_word() */
	__u16 cpu;
} __attribute__((packed));

/*
 * Written just after the switch record, while @tid, which is blocking, is still current.
 * So if it opens a block, that header names @tid, though @next is the task that runs.
 */
struct ringside_blocked {
	struct ringside_header header;
	__u32 tid;
	__u32 next;			/* ringside_task_word() */
	__u64 caller;			/* a return address, or 0 */
	__u8 io_wait;
} __attribute__((packed));

struct ringside_idle {
	struct ringside_header header;
	__u32 tid;
	__u32 state;
	__u32 cpu;
} __attribute__((packed));

#define RINGSIDE_SYSCALL_ARGS	6

struct ringside_sys_enter {
	struct ringside_header header;
	__u32 tid;
	__s32 id;
	__u64 args[RINGSIDE_SYSCALL_ARGS];
} __attribute__((packed));

struct ringside_sys_exit {
	struct ringside_header header;
	__u32 tid;
	__s32 id;
	__s64 ret;
} __attribute__((packed));

#define RINGSIDE_COMM_SIZE	16

/* How the record of each plain event begins. */
struct ringside_event {
	struct ringside_header header;
	__u32 tid;
} __attribute__((packed));

enum ringside_detour_kind {
	RINGSIDE_DETOUR_CALL,		/* with its number */
	RINGSIDE_DETOUR_CALL_32,
	RINGSIDE_DETOUR_FAULT,
	RINGSIDE_DETOUR_RECLAIM,
	RINGSIDE_DETOUR_SWAP,
	RINGSIDE_DETOUR_SOFTIRQ,	/* with its vector, or one past the last if unknown */
	RINGSIDE_DETOUR_IRQ,
	RINGSIDE_DETOUR_STEAL,
	RINGSIDE_NR_DETOURS
};

/* A sample, which stands for so much of the running task's time. */
struct ringside_detour {
	struct ringside_event event;
	__u32 us;
	__u8 kind;
	__u16 number;
} __attribute__((packed));

struct ringside_detour_irq {
	struct ringside_detour detour;
	char name[40];
} __attribute__((packed));

#define RINGSIDE_NUMBER(type, name)	type name;
#define RINGSIDE_TEXT(name, size)	char name[size];
#define RINGSIDE_FUNCTION(name)		__u64 name;
#define RINGSIDE_PLAIN_EVENT(subsystem, name, flags, groups, summary, fields)	\
	struct ringside_##name {						\
		struct ringside_event event;					\
		fields								\
	} __attribute__((packed));
#include "events.h"

/* Goes into RINGSIDE_RING_ABI, so that a new plain event changes that by itself. */
enum {
	RINGSIDE_PLAIN_CHECKSUM = 0
#define RINGSIDE_PLAIN_EVENT(subsystem, name, ...) \
	+ RINGSIDE_REC_##name * sizeof(struct ringside_##name)
#include "events.h"
};

struct ringside_sized {
	struct ringside_header header;
	__u16 size;			/* of the whole record */
	__u32 tid;
} __attribute__((packed));

/*
 * @data holds the kernel's own record, as tracefs describes it. Then, for each
 * field that only points to its text: its __u16 offset, the text and a NUL.
 */
struct ringside_generic {
	struct ringside_sized sized;
	__u16 raw_size;
	__u8 data[];
} __attribute__((packed));

#define RINGSIDE_TEXT_MAX	4096

/* A write to trace_marker, or a mark. Here and below, text ends in a NUL. */
struct ringside_text {
	struct ringside_sized sized;
	__u32 tgid;
	__u32 own_tgid;			/* in its own pid namespace */
	char text[];
} __attribute__((packed));

#define RINGSIDE_ARGS_MAX	4096
#define RINGSIDE_PATH_MAX	1024

#define RINGSIDE_TASK_KTHREAD	0x1
#define RINGSIDE_TASK_EXITING	0x2
#define RINGSIDE_TASK_NO_ARGS	0x4	/* they could not be read without blocking */
#define RINGSIDE_TASK_THREADS	0x8	/* its other threads moved to @cgroup with it */
#define RINGSIDE_TASK_BYSTANDER	0x10	/* not selected, so it has no arguments or path */
#define RINGSIDE_TASK_LAST	0x20	/* its process ends with it */
#define RINGSIDE_TASK_CPU_THREADS 0x40	/* its other threads moved to @cpu_cgroup with it */
#define RINGSIDE_TASK_ARGS_CUT	0x80	/* the command line goes on past its copy */

/* What a task is called in a nested pid namespace. */
struct ringside_ns_id {
	__u32 tid;
	__u32 ns;			/* the namespace's inode number */
} __attribute__((packed));

/*
 * Each record describes its task in full, so that none depends on another.
 * Ids are those of the initial namespaces. @data holds, in this order:
 * @nr_ns of struct ringside_ns_id, outermost first; the command line, as in
 * /proc; and the executed path, with its NUL.
 */
struct ringside_task {
	struct ringside_header header;
	__u16 size;
	__u32 running;
	__u32 tid;
	__u32 tgid;
	__u32 ppid;
	__u32 uid;
	__u64 start_time;		/* boot clock */
	__u64 cgroup;			/* unified; if that is the root, its deepest of v1 */
	char comm[RINGSIDE_COMM_SIZE];
	union {
		struct {
			union {
				__u64 clone_flags;	/* NEW */
				__u32 old_tid;		/* EXEC */
				__u32 status;		/* EXIT, as wait() gives it */
			} __attribute__((packed));
			__u64 cpu_cgroup;	/* in a v1 hierarchy, or else 0 */
		} __attribute__((packed));
		char new_comm[RINGSIDE_COMM_SIZE];	/* RENAME */
	} __attribute__((packed));
	__s16 prio;
	__s16 oom_score_adj;
	__u8 flags;
	__u8 nr_ns;
	__u16 args_size;
	__u16 path_size;
	__u8 data[];
} __attribute__((packed));

#define ringside_task_size(nr_ns, args_size, path_size) \
	(sizeof(struct ringside_task) + (nr_ns) * sizeof(struct ringside_ns_id) + \
	 (args_size) + (path_size))

#define RINGSIDE_CGROUP_PATH_MAX	1024
/* Above this bit, a cgroup's id has that of its hierarchy, which is 0 for the unified one. */
#define RINGSIDE_HIERARCHY_SHIFT	48

struct ringside_cgroup {
	struct ringside_sized sized;
	__u64 id;
	char path[];			/* empty once it is removed */
} __attribute__((packed));

/* From now on, this range of the kernel's addresses holds other code, or none. */
struct ringside_code {
	struct ringside_sized sized;
	__u64 start;
	__u64 size;
	__u8 is_bpf;
	__u8 tag[8];			/* of a BPF program */
	__u8 is_gone;
	char name[];
} __attribute__((packed));

/* Sent in netlink dumps, never in a ring. Sizes are in pages. */
struct ringside_memory {
	__u32 tgid;
	__s32 oom_score_adj;
	__u64 size;
	__u64 anon;
	__u64 file;
	__u64 shmem;
	__u64 swap;
	__u64 locked;
	__u64 peak;
} __attribute__((packed));

/* Here and below, a device is the kernel's major << 20 | minor. */
struct ringside_block_request {
	struct ringside_sized sized;
	__u32 dev;
	__u32 bytes;
	__u64 sector;
	__u64 request;			/* an opaque id */
	__s16 error;
	__u8 partial;			/* more of it is yet to complete */
	__u8 passthrough;		/* a driver's command, with no sectors */
	char rwbs[12];
} __attribute__((packed));

/* A device's number can pass to another, so its name comes with each request. */
struct ringside_block_issue {
	struct ringside_block_request request;
	char disk[32];
} __attribute__((packed));

/* I/O for a stacked device is passed down. A queueing has only the first half. */
struct ringside_block_remap {
	struct ringside_sized sized;
	__u32 dev;
	__u32 bytes;
	__u64 sector;
	__u32 from_dev;
	__u64 from_sector;
} __attribute__((packed));

/*
 * The device of an inode is as stat() encodes it. Each subvolume of btrfs numbers its
 * own inodes, so the subvolume's id goes above this bit, unless it is the top one.
 */
#define RINGSIDE_SUBVOLUME_SHIFT	44

#define RINGSIDE_FILE_PATH_MAX	4096

#define RINGSIDE_FILE_NEW_FS	0x1	/* the first on @path_dev: see where it is mounted */
#define RINGSIDE_FILE_NO_PATH	0x2	/* too long, or renamed while it was read */
#define RINGSIDE_FILE_DATASYNC	0x4

/*
 * @path starts at the root of the file system @path_dev, which is not @device for
 * a file reached through an overlay. It may begin with several slashes.
 */
struct ringside_file {
	struct ringside_sized sized;
	__u64 device;
	__u32 path_dev;
	__u32 generation;
	__u64 ino;
	__u64 parent_ino;		/* on @path_dev, or 0 */
	__u16 mode;
	__u8 flags;
	char path[];
} __attribute__((packed));

/* The file is gone, and its inode number may be reused. */
struct ringside_file_gone {
	struct ringside_sized sized;
	__u64 device;
	__u64 ino;
} __attribute__((packed));

struct ringside_fsync_end {
	struct ringside_sized sized;
	__s32 result;
} __attribute__((packed));

struct ringside_throttle {
	struct ringside_sized sized;
	__u64 cgroup;
	__u32 cpu;			/* whose run queue it is */
} __attribute__((packed));

/* Why the running task is about to reclaim memory. */
struct ringside_memory_limit {
	struct ringside_sized sized;
	__u64 cgroup;			/* 0 if it is not known */
} __attribute__((packed));

struct ringside_oom_kill {
	struct ringside_sized sized;
	__u64 cgroup;			/* 0 if the machine is out of memory */
	__u64 limit;			/* bytes */
	__u64 resident;			/* bytes of the victim's anonymous memory, or 0 */
	__u32 victim;
} __attribute__((packed));

struct ringside_freeze {
	struct ringside_sized sized;
	__u64 cgroup;
} __attribute__((packed));

#endif
