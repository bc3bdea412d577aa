// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cgroup that has spent its CPU quota, on one run queue. The scheduler walks
 * its subtree with these two callbacks, which therefore cannot be inlined.
 */

#include <linux/sched/task.h>

#include "cgroup.h"
#include "probe.h"

/*
 * A wake-up can throttle another CPU's run queue. struct rq is private, but it is a
 * per-CPU variable, and the queue that CPU 0's idle task points to is near its start.
 */
static int cpu_of_queue(unsigned long rq)
{
	unsigned long inside = (unsigned long)rs_task_queue(&init_task) - per_cpu_offset(0);
	int cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (inside + per_cpu_offset(cpu) - rq < SZ_16K)
			return cpu;
	return smp_processor_id();
}

static bool write_throttle(struct rs_ring *ring, u8 type, struct pt_regs *regs)
{
	/* struct task_group is private, but begins as every controller's does. */
	struct cgroup_subsys_state *css = rs_hook_argument(regs, 0);
	struct ringside_throttle *record;

	if (!css->cgroup)
		return true;

	record = rs_ring_reserve_sized(ring, type, sizeof(*record));
	if (record) {
		record->cgroup = rs_cgroup_id(css->cgroup);
		record->cpu = cpu_of_queue(regs_get_kernel_argument(regs, 1));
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
