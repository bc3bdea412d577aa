// SPDX-License-Identifier: GPL-2.0-only

#include <linux/workqueue.h>

static inline void *feature(void)
{
	return system_dfl_wq;
}
