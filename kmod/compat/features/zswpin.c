// SPDX-License-Identifier: GPL-2.0-only

#include <linux/vmstat.h>

static inline int feature(void)
{
	return ZSWPIN;
}
