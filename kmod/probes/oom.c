// SPDX-License-Identifier: GPL-2.0-only
/* The OOM killer: its victims, as Android's lowmemory_kill, and whose limit was reached. */

#include <linux/oom.h>
#include <linux/vmstat.h>
#include <trace/events/oom.h>

#include "cgroup.h"
#include "probe.h"

#define RS_KIB(pages)	((u64)(pages) << (PAGE_SHIFT - 10))

RS_DEFINE_COMPAT_PROBE(mark_victim, probe_victim, HOT,
		       TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	struct ringside_lowmemory_kill *record;

	record = rs_ring_reserve_event(ring, RINGSIDE_REC_lowmemory_kill, sizeof(*record));
	if (record) {
		record->pid = task->pid;
		memcpy(record->comm, task->comm, sizeof(record->comm));
		record->pagecache_size = RS_KIB(global_node_page_state(NR_FILE_PAGES));
		record->free = RS_KIB(global_zone_page_state(NR_FREE_PAGES));
	}
}

RS_DEFINE_SOURCES(lowmemory_kill, RS_TRACEPOINT(mark_victim, probe_victim));

/* The victim may exit meanwhile and free its mm, but only after it has cleared the pointer. */
static u64 resident_pages(struct task_struct *victim)
{
	struct mm_struct *mm = READ_ONCE(victim->mm);
	unsigned long pages;

	if (!mm)
		return 0;

	/* Its other pages may be shared, and charged to another cgroup. */
	pages = rs_peek_rss(mm, MM_ANONPAGES);
	/* Read the counter first. Pairs with the barrier in the last mmput(). */
	smp_rmb();
	return READ_ONCE(victim->mm) == mm ? pages : 0;
}

/* No tracepoint has the cgroup. This function is called with it just before each kill. */
static bool on_kill(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct task_struct *victim = rs_hook_argument(regs, 0);
	struct mem_cgroup *memcg = rs_hook_argument(regs, 1);
	struct cgroup_subsys_state *css = rs_memcg_css(memcg);
	struct ringside_oom_kill *record;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_OOM_KILL, sizeof(*record));
	if (record) {
		record->cgroup = css ? rs_cgroup_id(css->cgroup) : 0;
		record->limit = (css ? READ_ONCE(rs_css_memory(css)->max) : totalram_pages()) *
				PAGE_SIZE;
		record->resident = resident_pages(victim) * PAGE_SIZE;
		record->victim = victim->pid;
	}
	return true;
}

static const struct rs_hook hooks[] = {
	{ "mem_cgroup_get_oom_group", RINGSIDE_RING_DETAIL, on_kill },
	{}
};

RS_DEFINE_SOURCES(oom_kill, { .hooks = hooks });
