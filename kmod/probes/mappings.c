// SPDX-License-Identifier: GPL-2.0-only
/* Where code is: address spaces, their mappings, and modules. */

#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <trace/events/module.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "events.h"
#include "hooks.h"
#include "mapping.h"
#include "recording.h"
#include "stack.h"

#define RS_NR_FILES	8192

static void *attach_files(struct rs_recording *rec)
{
	struct rs_profile *profile = &rec->config.profile;

	profile->files = kvcalloc(RS_NR_FILES, sizeof(u32), GFP_KERNEL_ACCOUNT);
	return profile->files ?: ERR_PTR(-ENOMEM);
}

static bool is_new_file(struct rs_recording *rec, const struct ringside_mapping *record)
{
	u32 hash = jhash(&record->version, sizeof(record->version), 0);
	u32 *slot = &rec->config.profile.files[hash % RS_NR_FILES];

	if (!record->version.ino || READ_ONCE(*slot) == hash)
		return false;
	WRITE_ONCE(*slot, hash);
	return true;
}

static bool on_mmap(struct rs_recording *rec, struct pt_regs *regs)
{
	struct vm_area_struct *vma = rs_hook_argument(regs, 0);
	struct ringside_mapping *record;
	struct rs_ring *ring;

	if (!(vma->vm_flags & VM_EXEC) || vma->vm_mm != current->mm)
		return true;

	rcu_read_lock();
	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_SPACES);
	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_MAPPING,
				       rs_mapping_measure(vma));
	if (record) {
		rs_mapping_describe(record, vma, current);
		/* We hold no reference, so the reader must open it while it can. */
		if (is_new_file(rec, record))
			rs_ring_hurry(ring);
	}
	rs_ring_leave(ring);
	rcu_read_unlock();
	return true;
}

static void write_space(struct rs_recording *rec, u8 type, struct task_struct *task)
{
	struct ringside_space *record;
	struct rs_ring *ring;

	if (task->flags & PF_KTHREAD)
		return;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_SPACES);
	record = rs_ring_reserve_sized(ring, type, sizeof(*record));
	if (record) {
		rs_space_describe(record, task);
		record->parent = current->tgid;
	}
	rs_ring_leave(ring);
}

RS_DEFINE_PROBE(task_newtask, probe_newtask, void *rec, struct task_struct *task,
		u64 clone_flags)
{
	if (!(clone_flags & CLONE_THREAD))
		write_space(rec, RINGSIDE_REC_SPACE_NEW, task);
}

RS_DEFINE_PROBE(sched_process_exit, probe_exit, void *rec,
		struct task_struct *task, bool group_dead)
{
	if (group_dead)
		write_space(rec, RINGSIDE_REC_SPACE_GONE, task);
}

/* Its symbols must be read before it is unloaded. */
static void probe_module(void *data, struct module *module)
{
	struct rs_recording *rec = data;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_SPACES);
	rs_ring_reserve_sized(ring, RINGSIDE_REC_MODULE, sizeof(struct ringside_sized));
	rs_ring_hurry(ring);
	rs_ring_leave(ring);
}

/* Every mmap(), mprotect() and exec tells perf here. */
static const struct rs_hook hooks[] = {
	{ "perf_event_mmap", on_mmap, .follows_memory = true },
	{}
};

struct rs_event rs_mapping_events[] = {
	{ .name = RS_MAPPINGS_EVENT, .attach = rs_stack_attach },
	{ .name = RS_MAPPINGS_EVENT, .attach = attach_files },
	{ .name = RS_MAPPINGS_EVENT, RS_PROBE(sched_process_exit, probe_exit) },
	{ .name = RS_MAPPINGS_EVENT, RS_PROBE(task_newtask, probe_newtask) },
	{ .name = RS_MAPPINGS_EVENT, RS_PROBE(module_load, probe_module) },
	{ .name = RS_MAPPINGS_EVENT, .hooks = hooks },
	{}
};
