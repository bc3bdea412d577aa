// SPDX-License-Identifier: GPL-2.0-only
/* A task that reclaims memory itself, and the cgroup whose limit makes it. */

#include <linux/swap.h>
#include <trace/events/vmscan.h>

#include "cgroup.h"
#include "probes/detours.h"

/* A charge of up to a huge page has failed, and others may have freed some since. */
#define RS_FULL_WITHIN		(SZ_4M / PAGE_SIZE)
/* A limit is told again after this long, for a snapshot that lacks the first time. */
#define RS_RESTATE_JIFFIES	(HZ / 10)

/* A cgroup's records are laid out as the machine's. */
static void write_begin(struct rs_ring *ring, u8 type, gfp_t flags, int order)
{
	struct ringside_mm_vmscan_direct_reclaim_begin *record;

	record = rs_ring_reserve_event(ring, type, sizeof(*record));
	if (record) {
		record->order = order;
		record->gfp_flags = (__force u32)flags;
	}
}

static void write_end(struct rs_ring *ring, u8 type, unsigned long pages)
{
	struct ringside_mm_vmscan_direct_reclaim_end *record;

	record = rs_ring_reserve_event(ring, type, sizeof(*record));
	if (record)
		record->nr_reclaimed = pages;
}

RS_DEFINE_COMPAT_PROBE(reclaim_begin, probe_direct_begin, HOT,
		       TP_PROTO(gfp_t flags, int order, struct mem_cgroup *memcg),
		       TP_ARGS(flags, order, memcg))
{
	if (!rs_skips_current(tr))
		write_begin(ring, RINGSIDE_REC_mm_vmscan_direct_reclaim_begin, flags, order);
}

RS_DEFINE_COMPAT_PROBE(reclaim_end, probe_direct_end, HOT,
		       TP_PROTO(unsigned long pages), TP_ARGS(pages))
{
	if (!rs_skips_current(tr))
		write_end(ring, RINGSIDE_REC_mm_vmscan_direct_reclaim_end, pages);
}

RS_DEFINE_COMPAT_PROBE(reclaim_begin, probe_memcg_begin, HOT,
		       TP_PROTO(gfp_t flags, int order, struct mem_cgroup *memcg),
		       TP_ARGS(flags, order, memcg))
{
	if (!rs_skips_current(tr))
		write_begin(ring, RINGSIDE_REC_mm_vmscan_memcg_reclaim_begin, flags, order);
}

RS_DEFINE_COMPAT_PROBE(reclaim_end, probe_memcg_end, HOT,
		       TP_PROTO(unsigned long pages), TP_ARGS(pages))
{
	if (!rs_skips_current(tr))
		write_end(ring, RINGSIDE_REC_mm_vmscan_memcg_reclaim_end, pages);
}

/* In pages. It is negative above memory.high. */
static long room_in(struct cgroup_subsys_state *css)
{
	struct page_counter *memory = rs_css_memory(css), *both = rs_css_memory_and_swap(css);
	long room = min(READ_ONCE(memory->max), READ_ONCE(memory->high)) -
		    page_counter_read(memory);

	if (rs_cgroup_is_unified(css->cgroup))
		return room;
	return min_t(long, room, READ_ONCE(both->max) - page_counter_read(both));
}

/* Of the running task's cgroup and its ancestors, the fullest; or NULL if none is full. */
static struct cgroup_subsys_state *find_full(void)
{
	struct cgroup_subsys_state *css = rs_task_css(current, RS_MEMORY_CONTROLLER), *full = NULL;
	long room, least = RS_FULL_WITHIN;

	for (; css && css->parent; css = css->parent) {
		room = room_in(css);
		if (room < least) {
			least = room;
			full = css;
		}
	}
	return full;
}

/* Only the newest kernels pass @memcg. */
RS_DEFINE_COMPAT_PROBE(reclaim_begin, probe_limit, DETAIL,
		       TP_PROTO(gfp_t flags, int order, struct mem_cgroup *memcg),
		       TP_ARGS(flags, order, memcg))
{
	struct cgroup_subsys_state *css = rs_memcg_css(memcg) ?: find_full();
	struct rs_told_limit *told = &this_cpu_ptr(tr->detours)->limit;
	u64 id = css ? rs_cgroup_id(css->cgroup) : 0;
	struct ringside_memory_limit *record;

	if (told->tid == current->pid && told->cgroup == id && time_before(jiffies, told->until))
		return;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_MEMORY_LIMIT, sizeof(*record));
	if (record) {
		record->cgroup = id;
		*told = (struct rs_told_limit){ id, jiffies + RS_RESTATE_JIFFIES, current->pid };
	}
}

RS_DEFINE_SOURCES(memory_limit, RS_TRACEPOINT(mm_vmscan_memcg_reclaim_begin, probe_limit));
RS_DEFINE_SOURCES(mm_vmscan_direct_reclaim_begin,
		  RS_TRACEPOINT(mm_vmscan_direct_reclaim_begin, probe_direct_begin));
RS_DEFINE_SOURCES(mm_vmscan_direct_reclaim_end,
		  RS_TRACEPOINT(mm_vmscan_direct_reclaim_end, probe_direct_end));
RS_DEFINE_SOURCES(mm_vmscan_memcg_reclaim_begin,
		  RS_TRACEPOINT(mm_vmscan_memcg_reclaim_begin, probe_memcg_begin));
RS_DEFINE_SOURCES(mm_vmscan_memcg_reclaim_end,
		  RS_TRACEPOINT(mm_vmscan_memcg_reclaim_end, probe_memcg_end));
