// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>
#include <trace/events/kmem.h>

static inline bool feature(void)
{
	return trace_kmalloc_node_enabled();
}
