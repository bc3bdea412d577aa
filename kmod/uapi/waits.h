/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The records of ringside/waits, which adds to sched_switch and sched_waking and
 * does nothing without both. It writes these to the hot ring in place of theirs:
 *
 *	RINGSIDE_REC_SLEEP + state	a switch whose outgoing task goes to sleep
 *	ringside_waking_type()		a struct ringside_waking that tells its cause
 *	RINGSIDE_REC_LONG_WAKING	a waking that also describes the wait
 *
 * No record refers to another. A change here needs a new RINGSIDE_RING_VERSION.
 */
#ifndef _UAPI_RINGSIDE_WAITS_H
#define _UAPI_RINGSIDE_WAITS_H

#include "records.h"

/* Every longer wait ends in a long waking. Some shorter ones do too. */
#define RINGSIDE_LONG_WAIT_NS	100000

enum ringside_place {
	RINGSIDE_PLACE_CALL,
	RINGSIDE_PLACE_FAULT,		/* or another exception of its user code */
	RINGSIDE_PLACE_KERNEL,		/* a kernel thread, or a worker of io_uring */
	RINGSIDE_PLACE_FROZEN,
	RINGSIDE_PLACE_UNKNOWN,		/* stopped, killed or dumping core, for example */
};

/* A site is 16 bits that say where a task is. Only RINGSIDE_PLACE_CALL has a call. */
#define RINGSIDE_SITE_CALL		0x03ff	/* the system call's number */
#define RINGSIDE_SITE_32		0x0400	/* in the table of 32-bit calls */
#define RINGSIDE_SITE_IOWAIT		0x0800
#define RINGSIDE_SITE_MEMSTALL		0x1000
#define RINGSIDE_SITE_LASTED		0x1000	/* a waker's: the wait took 10 ms or more */
#define RINGSIDE_SITE_PLACE_SHIFT	13

#define ringside_site_at(place)		((place) << RINGSIDE_SITE_PLACE_SHIFT)
#define ringside_site_place(site)	((site) >> RINGSIDE_SITE_PLACE_SHIFT)

struct ringside_sleep {
	struct ringside_switch sw;
	__u16 site;			/* of the outgoing task */
} __attribute__((packed));

enum ringside_object_type {
	RINGSIDE_OBJECT_FUTEX,		/* struct ringside_futex */
	RINGSIDE_OBJECT_CHILD,		/* struct ringside_child */
	RINGSIDE_OBJECT_TCP,		/* struct ringside_inet */
	RINGSIDE_OBJECT_UDP,
	RINGSIDE_OBJECT_UNIX,		/* struct ringside_unix */

	/* The rest are each a struct ringside_inode. */
	RINGSIDE_OBJECT_PIPE,		/* its name is empty, or a FIFO's path */
	RINGSIDE_OBJECT_FILE,
	RINGSIDE_OBJECT_FILE_LOCK,
	RINGSIDE_OBJECT_SOCKET,		/* named for its protocol: "NETLINK" */
	RINGSIDE_OBJECT_TERMINAL,	/* named as the kernel does: "pts0", "ptm0", "ttyS0" */
	RINGSIDE_OBJECT_POLL_SET,	/* an epoll instance whose members are not known */
	RINGSIDE_OBJECT_TIMER,
	RINGSIDE_OBJECT_SIGNALS,
	RINGSIDE_OBJECT_OTHER,		/* a device's path, or a name such as "[eventfd]" */
	RINGSIDE_NR_OBJECT_TYPES
};

#define RINGSIDE_OBJECT_WRITING		0x01	/* the wait is for room, and not for data */
#define RINGSIDE_OBJECT_MUTEX		0x02	/* a futex that is used as a lock */
#define RINGSIDE_OBJECT_SHARED		0x04	/* a futex in shared memory */
#define RINGSIDE_OBJECT_PATH		0x08	/* an inode's name is a path */
/* A socket has at most one of these roles. */
#define RINGSIDE_OBJECT_CLIENT		0x10
#define RINGSIDE_OBJECT_SERVER		0x20	/* accepted, or takes anyone's datagrams */
#define RINGSIDE_OBJECT_LISTENER	0x40
/* A TCP client that has sent nothing. So if it waits to write, it is connecting. */
#define RINGSIDE_OBJECT_UNUSED		0x80

/* How each object begins. */
struct ringside_object {
	__u8 type;
	__u8 flags;
	__u16 size;			/* of the whole object */
} __attribute__((packed));

/* Sleepers are on the same futex if @space, @offset and RINGSIDE_OBJECT_SHARED agree. */
struct ringside_futex {
	struct ringside_object object;
	__u64 address;			/* in the sleeper's memory */
	__u64 space;			/* its tgid; if shared, a number for the inode */
	__u64 offset;			/* @address; if shared, the offset in the inode */
} __attribute__((packed));

struct ringside_child {
	struct ringside_object object;
	__u32 pid;			/* in the initial namespace; 0 for any of several */
} __attribute__((packed));

/* An IPv4 address is given as ::ffff:a.b.c.d. With no peer, @remote_port is 0. */
struct ringside_inet {
	struct ringside_object object;
	__u32 net;			/* the inode number of its network namespace */
	__be16 remote_port;
	__be16 local_port;
	__u8 remote[16];
	__u8 local[16];
} __attribute__((packed));

/*
 * @name is the server's, from either end, and fills the rest of the object with no
 * final NUL. It is empty for a socketpair, and begins with a NUL if it is abstract.
 */
struct ringside_unix {
	struct ringside_object object;
	__u32 ino;
	__u32 peer_ino;			/* 0 if there is none, or it is not accepted yet */
	char name[];
} __attribute__((packed));

/*
 * @name ends in a NUL. A path is as in struct ringside_file, and is empty if it could
 * not be read. Files that share an anonymous inode have an opaque id as their @ino.
 */
struct ringside_inode {
	struct ringside_object object;
	__u32 dev;
	__u32 path_dev;
	__u64 ino;
	char name[];
} __attribute__((packed));

#define RINGSIDE_OBJECTS_MAX	4

/*
 * A wait for several objects has the one that ended it, and then @total is 1. If none
 * did, it has a few of them, and @total counts them all. An unknown object is left out.
 */
struct ringside_wait {
	__u32 owner;			/* tid that has the lock or is being joined, or 0 */
	__u16 site;
	__u16 total;			/* at most 65535 */
	__u8 state;			/* enum ringside_state */
	__u8 nr_objects;		/* how many follow this struct */
} __attribute__((packed));

/* After the objects, the rest of the record, if any, is an interrupt's name and a NUL. */
struct ringside_long_waking {
	struct ringside_sized sized;
	__u32 task;			/* ringside_task_word() */
	__u16 cpu;
	__u8 context;			/* enum ringside_context */
	__u8 ending;			/* enum ringside_ending */
	__u16 waker_site;		/* RINGSIDE_PLACE_UNKNOWN if no task is the cause */
	struct ringside_wait wait;
} __attribute__((packed));

/* Sent in netlink dumps, never in a ring. The objects follow. */
struct ringside_sleeper {
	__u32 tid;
	struct ringside_wait wait;
} __attribute__((packed));

#endif
