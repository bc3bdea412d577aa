// SPDX-License-Identifier: GPL-2.0-only

#include <linux/netdevice.h>

static inline int feature(void)
{
	return NAPIF_STATE_THREADED;
}
