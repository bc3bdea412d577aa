// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched.h>

static inline unsigned int feature(struct task_struct *task)
{
	return task->__state;
}
