// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cgroup that has spent its CPU quota, on one run queue. The scheduler walks
 * its subtree with these two callbacks, which therefore cannot be inlined.
 */

#include "cgroup.h"
#include "probe.h"

static bool write_throttle(struct rs_ring *ring, u8 type, struct pt_regs *regs)
{
	/* struct task_group is private, but begins as every controller's does. */
	struct cgroup_subsys_state *css = rs_hook_argument(regs, 0);
	struct ringside_throttle *record;

	if (!css->cgroup)
		return true;

	record = rs_ring_reserve_sized(ring, type, sizeof(*record));
	if (record) {
		record->cgroup = cgroup_id(css->cgroup);
		record->queue = regs_get_kernel_argument(regs, 1);
		record->legacy = !rs_cgroup_is_unified(css->cgroup);
	}
	return true;
}

static bool on_throttle(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	return write_throttle(ring, RINGSIDE_REC_THROTTLE, regs);
}

static bool on_unthrottle(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	return write_throttle(ring, RINGSIDE_REC_UNTHROTTLE, regs);
}

static const struct rs_hook hooks[] = {
	{ "tg_unthrottle_up", RINGSIDE_RING_DETAIL, on_unthrottle },
	{ "tg_throttle_down", RINGSIDE_RING_DETAIL, on_throttle },
	{}
};

RS_DEFINE_SOURCES(cpu_throttle, { .hooks = hooks });
