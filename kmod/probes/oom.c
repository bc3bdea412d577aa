// SPDX-License-Identifier: GPL-2.0-only
/* Android's lowmemory_kill, from the victims of mainline's OOM killer. */

#include <linux/oom.h>
#include <linux/vmstat.h>
#include <trace/events/oom.h>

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
