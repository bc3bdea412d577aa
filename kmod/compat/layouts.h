/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How some of the kernel's private structures begin. No header promises this, so they
 * are only ever peeked at, and each use checks what it finds against something public.
 * On a kernel with other layouts those checks fail, and a wait's object is unknown.
 */
#ifndef _RINGSIDE_COMPAT_LAYOUTS_H
#define _RINGSIDE_COMPAT_LAYOUTS_H

#include <linux/alarmtimer.h>
#include <linux/futex.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/plist.h>
#include <linux/poll.h>
#include <linux/rbtree.h>

/* fs/eventpoll.c */
struct rs_eventpoll {
	struct mutex mtx;		/* held to collect the ready items */
	wait_queue_head_t wq;
	wait_queue_head_t poll_wait;
	struct list_head rdllist;
	/* A lock whose type varies, and then the root of that tree. */
	struct rb_node *rest[(sizeof(rwlock_t) + sizeof(seqcount_spinlock_t)) / sizeof(long) + 1];
};

struct rs_epitem {
	struct rb_node rbn;
	struct list_head rdllink;
	struct rs_epitem *next;
	struct file *file;
	int fd;
};

/* fs/select.c */
struct rs_poll_table_page {
	struct rs_poll_table_page *next;
	struct poll_table_entry *end;
	struct poll_table_entry entries[];
};

/* fs/eventfd.c */
struct rs_eventfd_ctx {
	struct kref kref;
	wait_queue_head_t wqh;
};

/* fs/timerfd.c */
struct rs_timerfd_ctx {
	union {
		struct hrtimer tmr;
		struct alarm alarm;
	};
	ktime_t tintv;
	ktime_t moffs;
	wait_queue_head_t wqh;
};

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2	FUTEX_LOCK_PI
#endif

/* kernel/futex/futex.h */
struct rs_futex_q {
	struct plist_node list;
	struct task_struct *task;
	void *lock_ptr;
	union {
		union futex_key old_key;
		struct {
			void *wake;
			void *wake_data;
			union futex_key key;
		};
	};
};

#endif
