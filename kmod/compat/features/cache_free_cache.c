// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>
#include <trace/events/kmem.h>

static inline void feature(struct kmem_cache *cache)
{
	trace_kmem_cache_free(0, NULL, cache);
}
