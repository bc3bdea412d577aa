// SPDX-License-Identifier: GPL-2.0-only
/* Android's lowmemory_kill, from the victims of mainline's OOM killer. */

#include <linux/oom.h>
#include <linux/vmstat.h>
#include <trace/events/oom.h>

#include "compat/compat.h"
#include "events.h"
#include "recording.h"

#define RS_KIB(pages)	((u64)(pages) << (PAGE_SHIFT - 10))

RS_DEFINE_PROBE(mark_victim, probe_victim, void *data, struct task_struct *task)
{
	struct ringside_oom_kill *record;
	struct rs_recording *rec = data;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	record = rs_ring_reserve_event(ring, RINGSIDE_REC_OOM_KILL, sizeof(*record));
	if (record) {
		record->pid = task->pid;
		memcpy(record->comm, task->comm, sizeof(record->comm));
		record->pagecache_size = RS_KIB(global_node_page_state(NR_FILE_PAGES));
		record->free = RS_KIB(global_zone_page_state(NR_FREE_PAGES));
	}
	rs_ring_leave(ring);
}

struct rs_event rs_oom_events[] = {
	{ .name = "lowmemorykiller/lowmemory_kill", RS_PROBE(mark_victim, probe_victim) },
	{}
};
