/* SPDX-License-Identifier: GPL-2.0-only */
/* Shims for uprobes, whose interface changed in 6.12 and again in 6.13. */
#ifndef _RINGSIDE_COMPAT_UPROBES_H
#define _RINGSIDE_COMPAT_UPROBES_H

#include <linux/mm_types.h>
#include <linux/uprobes.h>

#include "compat/features.h"

struct rs_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode;
	loff_t offset;
	loff_t semaphore;
	struct uprobe *handle;
};

/* The heads of a consumer's two functions. */
#ifdef HAVE_UPROBE_SESSION
#define RS_UPROBE_HANDLER(name) \
	int name(struct uprobe_consumer *consumer, struct pt_regs *regs, u64 *data)
#else
#define RS_UPROBE_HANDLER(name)	int name(struct uprobe_consumer *consumer, struct pt_regs *regs)
#endif

#ifdef HAVE_UPROBE_HANDLE
#define RS_UPROBE_FILTER(name)	bool name(struct uprobe_consumer *consumer, struct mm_struct *mm)

static inline int rs_uprobe_register(struct rs_uprobe *uprobe)
{
	uprobe->handle = uprobe_register(uprobe->inode, uprobe->offset, uprobe->semaphore,
					 &uprobe->consumer);
	return PTR_ERR_OR_ZERO(uprobe->handle);
}

/* Its handler may still run, until uprobe_unregister_sync(). */
static inline void rs_uprobe_unregister(struct rs_uprobe *uprobe)
{
	uprobe_unregister_nosync(uprobe->handle, &uprobe->consumer);
}
#else
#define RS_UPROBE_FILTER(name) \
	bool name(struct uprobe_consumer *consumer, enum uprobe_filter_ctx context, \
		  struct mm_struct *mm)

static inline int rs_uprobe_register(struct rs_uprobe *uprobe)
{
	return uprobe_register_refctr(uprobe->inode, uprobe->offset, uprobe->semaphore,
				      &uprobe->consumer);
}

static inline void rs_uprobe_unregister(struct rs_uprobe *uprobe)
{
	uprobe_unregister(uprobe->inode, uprobe->offset, &uprobe->consumer);
}

static inline void uprobe_unregister_sync(void)
{
}
#endif

/* A task that uses @mm, or NULL if that is not known. Under rcu_read_lock(). */
static inline struct task_struct *rs_mm_owner(struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(mm->owner);
#else
	return NULL;
#endif
}

#endif
