// SPDX-License-Identifier: GPL-2.0-only

#include <linux/swap.h>
#include <trace/events/vmscan.h>

static inline void feature(struct mem_cgroup *memcg)
{
	trace_mm_vmscan_direct_reclaim_end(0, memcg);
}
