// SPDX-License-Identifier: GPL-2.0-only
/* Until 6.13, SRCU covers the tracepoints that fire while a CPU is idle. */
#include <linux/tracepoint.h>

static inline void *feature(void)
{
	return &tracepoint_srcu;
}
