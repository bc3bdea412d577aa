// SPDX-License-Identifier: GPL-2.0-only
/* Where programs' code is: address spaces, and their mappings. */

#include <linux/jhash.h>
#include <linux/mm.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "probe.h"
#include "probes/code.h"

static bool is_new_file(struct rs_tracer *tr, const struct ringside_mapping *record)
{
	u32 hash = jhash(&record->version, sizeof(record->version), 0);
	u32 *slot = &tr->mapped_files[hash % RS_NR_MAPPED_FILES];

	if (!record->version.ino || READ_ONCE(*slot) == hash)
		return false;
	WRITE_ONCE(*slot, hash);
	return true;
}

static bool on_mmap(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct vm_area_struct *vma = rs_hook_argument(regs, 0);
	struct ringside_mapping *record;

	if (!(vma->vm_flags & VM_EXEC) || vma->vm_mm != current->mm)
		return true;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_MAPPING,
				       rs_mapping_measure(vma, vma->vm_file));
	if (record) {
		rs_mapping_describe(record, vma, vma->vm_file, current);
		/* We hold no reference, so the reader must open it while it can. */
		if (is_new_file(tr, record))
			rs_ring_hurry(ring);
	}
	return true;
}

static void write_space(struct rs_ring *ring, u8 type, struct task_struct *task)
{
	struct ringside_space *record;

	if (task->flags & PF_KTHREAD)
		return;

	record = rs_ring_reserve_sized(ring, type, sizeof(*record));
	if (record) {
		rs_space_describe(record, task);
		record->parent = current->tgid;
	}
}

RS_DEFINE_COMPAT_PROBE(task_newtask, probe_newtask, SPACES,
		       TP_PROTO(struct task_struct *task, u64 clone_flags),
		       TP_ARGS(task, clone_flags))
{
	if (!(clone_flags & CLONE_THREAD))
		write_space(ring, RINGSIDE_REC_SPACE_NEW, task);
}

RS_DEFINE_COMPAT_PROBE(sched_process_exit, probe_exit, SPACES,
		       TP_PROTO(struct task_struct *task, bool group_dead),
		       TP_ARGS(task, group_dead))
{
	if (group_dead)
		write_space(ring, RINGSIDE_REC_SPACE_GONE, task);
}

/* Every mmap(), mprotect() and exec tells perf here, holding only the mmap lock. */
static const struct rs_hook hooks[] = {
	{ "perf_event_mmap", RINGSIDE_RING_SPACES, on_mmap },
	{}
};

RS_DEFINE_SOURCES(mappings, RS_TRACEPOINT(sched_process_exit, probe_exit),
		  RS_TRACEPOINT(task_newtask, probe_newtask), { .hooks = hooks });
