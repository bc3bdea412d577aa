/* SPDX-License-Identifier: GPL-2.0-only */
/* Records of tasks, for the probes and the dump. These need RCU, or preemption off. */
#ifndef _RINGSIDE_PROBES_TASK_H
#define _RINGSIDE_PROBES_TASK_H

#include <linux/sched/signal.h>

#include "uapi/records.h"

/* The sizes of a record's variable parts, which must be known to reserve it. */
struct rs_task_shape {
	unsigned int nr_ns;
	unsigned int args_size;
	unsigned int path_size;
	unsigned long args_start;
	bool args_cut;
};

/* As wait() will give it, for the last thread of a process. */
static inline u32 rs_task_exit_status(struct task_struct *task)
{
	return task->signal->flags & SIGNAL_GROUP_EXIT ? task->signal->group_exit_code :
							 task->group_leader->exit_code;
}

size_t rs_task_measure(struct rs_task_shape *shape, struct task_struct *task,
		       struct mm_struct *mm, const char *path);
void *rs_task_describe(struct ringside_task *record, struct task_struct *task,
		       const struct rs_task_shape *shape);

#endif
