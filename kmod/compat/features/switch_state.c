// SPDX-License-Identifier: GPL-2.0-only

#include <trace/events/sched.h>

static inline void feature(struct task_struct *task)
{
	trace_sched_switch(false, task, task, TASK_RUNNING);
}
