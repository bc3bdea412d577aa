// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched.h>

static inline bool feature(struct task_struct *task)
{
	return task->se.sched_delayed;
}
