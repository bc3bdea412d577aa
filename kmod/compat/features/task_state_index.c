// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched.h>

static inline unsigned int feature(void)
{
	return __task_state_index(TASK_RUNNING, 0);
}
