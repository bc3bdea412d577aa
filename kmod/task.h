/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists all tasks and reads their state for the dumps, without blocking on any. */
#ifndef _RINGSIDE_TASK_H
#define _RINGSIDE_TASK_H

#include <linux/sched.h>
#include <linux/skbuff.h>

#include "uapi/records.h"

/* Takes the mmap lock for reading, or returns false. */
bool rs_task_lock_memory(struct mm_struct *mm);
bool rs_task_read_memory(struct mm_struct *mm, unsigned long addr, void *buf, size_t size,
			 unsigned int gup_flags);
/* With a reference: @leader, or if that has exited, a thread that has its memory and files. */
struct task_struct *rs_task_get_heir(struct task_struct *leader);
int rs_task_put(struct sk_buff *skb, int type, struct task_struct *task, bool bystander);
bool rs_task_measure_memory(struct ringside_memory *memory,
			    struct task_struct *task);
void rs_task_for_each(long *cursor,
		      int (*visit)(struct task_struct *task, void *data),
		      void *data);

#endif
