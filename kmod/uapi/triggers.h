/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The rules and records of triggers. A change here needs a new RINGSIDE_RING_VERSION. */
#ifndef _UAPI_RINGSIDE_TRIGGERS_H
#define _UAPI_RINGSIDE_TRIGGERS_H

#include "netlink.h"
#include "records.h"

enum ringside_trigger_kind {
	RINGSIDE_TRIGGER_EVENT,
	RINGSIDE_TRIGGER_MARK,		/* its glob is for the text */
	RINGSIDE_TRIGGER_RUNNABLE,
	RINGSIDE_TRIGGER_BLOCKED,
	RINGSIDE_TRIGGER_CRASH,		/* in these three, for the name of the process */
	RINGSIDE_TRIGGER_EXIT,
	RINGSIDE_TRIGGER_OOM,
	RINGSIDE_TRIGGER_FSYNC,
	RINGSIDE_TRIGGER_SLICE,		/* for the slice's name */
	RINGSIDE_TRIGGER_WAIT,
	RINGSIDE_NR_TRIGGERS
};

/* One wait can be of several kinds. */
enum ringside_wait_kind {
	RINGSIDE_WAIT_ANY,
	RINGSIDE_WAIT_LOCK,		/* a mutex, or a lock on a file */
	RINGSIDE_WAIT_FUTEX,
	RINGSIDE_WAIT_FILE_LOCK,
	RINGSIDE_WAIT_PIPE,
	RINGSIDE_WAIT_SOCKET,		/* but not a server's, for its next request */
	RINGSIDE_WAIT_TERMINAL,
	RINGSIDE_WAIT_FILE,
	RINGSIDE_WAIT_CHILD,
	RINGSIDE_WAIT_POLL,
	RINGSIDE_WAIT_TIMER,
	RINGSIDE_WAIT_DISK,
	RINGSIDE_WAIT_FAULT,
	RINGSIDE_WAIT_RECLAIM,
	RINGSIDE_WAIT_FROZEN,
	RINGSIDE_NR_WAIT_KINDS
};

/* Sent in a configure request. */
struct ringside_rule {
	__u64 limit;			/* ns, for the kinds that time something */
	__u8 kind;
	__u8 wait;			/* enum ringside_wait_kind */
	char glob[RINGSIDE_NAME_MAX + 1];
} __attribute__((packed));

struct ringside_trigger {
	struct ringside_sized sized;
	__u32 task;			/* that it is about */
	__u32 tgid;
	char comm[RINGSIDE_COMM_SIZE];
	__u64 waited;			/* ns */
	__u32 status;			/* of a crash or an exit, as wait() gives it */
	__u8 kind;
	__u8 wait;
	char text[];			/* the name of the event or the slice, or the mark */
} __attribute__((packed));

#endif
