// SPDX-License-Identifier: GPL-2.0-only

#include "overdue.h"
#include "probes/kinds.h"
#include "probes/pinned.h"
#include "probes/spans.h"
#include "probes/timing.h"

/* Returns whether no later look at this wait could fire. */
static bool settle_kind(struct rs_tracer *tr, struct task_struct *task, struct rs_wait *wait,
			u64 timed, u64 now)
{
	u64 waited = rs_timing_waited(timed, now);
	bool settled = false;

	/* Pin the task as its waker would, and see that it is still in the same wait. */
	raw_spin_lock_irq(&task->pi_lock);
	if (rs_task_sleeps_pinned(task) && READ_ONCE(wait->timed) == timed)
		settled = rs_kinds_try(tr, task, waited, false) ||
			  waited >= tr->config.triggers.longest_wait;
	raw_spin_unlock_irq(&task->pi_lock);
	return settled;
}

static void check_wait(struct rs_tracer *tr, unsigned int slot, u64 now)
{
	struct rs_wait *wait = &tr->timing->slots[slot];
	u32 tid = READ_ONCE(tr->timing->tids[slot]);
	u64 timed = tid ? READ_ONCE(wait->timed) : 0, done;
	struct task_struct *task;

	if (!(timed & RS_TIMED_FLAGS))
		return;

	rcu_read_lock();
	task = rs_find_task_in(&init_pid_ns, tid);
	done = task ? rs_timing_try(tr, task, timed, now) : 0;
	if (task && rs_timing_is_due(tr, timed, now, KIND, WAIT) &&
	    settle_kind(tr, task, wait, timed, now))
		done |= RS_TIMED_KIND;
	rcu_read_unlock();

	/* Each trigger fires once for a wait. */
	if (done)
		cmpxchg64(&wait->timed, timed, timed & ~done);
	cond_resched();
}

bool rs_overdue_scan(struct rs_tracer *tr)
{
	bool has_waits = rs_wants(&tr->config, wait_triggers);
	u64 now = ktime_get_mono_fast_ns();
	unsigned int slot;

	for (slot = 0; has_waits && slot < ARRAY_SIZE(tr->timing->tids); slot++)
		check_wait(tr, slot, now);

	rcu_read_lock();
	for (slot = 0; tr->spans && slot < RS_NR_SPANS; slot++)
		rs_spans_check(tr, slot, now);
	rcu_read_unlock();
	return has_waits || tr->spans;
}
