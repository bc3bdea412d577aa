// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched/mm.h>
#include <net/netlink.h>

#include "compat/mmput.h"
#include "netlink.h"
#include "probes/futex.h"
#include "probes/pinned.h"
#include "probes/sleeper.h"
#include "sleepers.h"
#include "task.h"

/**
 * struct snapshot - a task's wait at one moment
 * @sleeper: its description
 * @futex: the call, if it is on a futex
 * @switches: how often it had gone to sleep
 * @time: the boot clock
 */
struct snapshot {
	struct rs_sleeper sleeper;
	struct rs_futex_call futex;
	unsigned long switches;
	u64 time;
};

/* Pins the task as its waker would, and returns whether it is asleep. This needs RCU. */
static bool take_snapshot(struct snapshot *snapshot, struct task_struct *task)
{
	bool asleep;

	raw_spin_lock_irq(&task->pi_lock);
	asleep = rs_task_sleeps_pinned(task);
	if (asleep) {
		snapshot->time = ktime_get_boot_fast_ns();
		snapshot->switches = task->nvcsw;
		rs_sleeper_describe(&snapshot->sleeper, task, false);
		rs_futex_read_call(&snapshot->futex, task);
	}
	raw_spin_unlock_irq(&task->pi_lock);
	return asleep;
}

static void find_owner(struct snapshot *snapshot, struct task_struct *task)
{
	struct mm_struct *mm = rs_futex_may_be_mutex(&snapshot->futex) ? get_task_mm(task) : NULL;
	struct rs_mutex mutex = {};

	if (mm) {
		rs_task_read_memory(mm, snapshot->futex.address, &mutex, sizeof(mutex), 0);
		mmput_async(mm);
	}

	/* If it has woken since, it may be the owner itself by now. */
	rcu_read_lock();
	if (rs_task_state(task) & TASK_INTERRUPTIBLE &&
	    READ_ONCE(task->nvcsw) == snapshot->switches)
		rs_sleeper_set_owner(&snapshot->sleeper,
				     rs_futex_owner(task, &snapshot->futex, &mutex));
	rcu_read_unlock();
}

static int put_snapshot(struct sk_buff *skb, struct snapshot *snapshot, struct task_struct *task)
{
	struct ringside_sleeper *record;
	struct nlattr *attr;

	attr = nla_reserve(skb, RINGSIDE_A_SLEEPER,
			   sizeof(*record) + rs_sleeper_measure(&snapshot->sleeper));
	if (!attr)
		return -EMSGSIZE;

	record = nla_data(attr);
	record->tid = task->pid;
	rs_sleeper_copy(&record->wait, &snapshot->sleeper);
	return rs_put_u64(skb, RINGSIDE_A_BOOTTIME, snapshot->time);
}

int rs_sleepers_put(struct sk_buff *skb, struct task_struct *task)
{
	struct snapshot snapshot;
	int err = -ESRCH;

	rcu_read_lock();
	if (take_snapshot(&snapshot, task)) {
		/* Reading memory can sleep. A futex has no path, so nothing needs RCU meanwhile. */
		if (rs_sleeper_is_on_futex(&snapshot.sleeper)) {
			rcu_read_unlock();
			find_owner(&snapshot, task);
			rcu_read_lock();
		}
		err = put_snapshot(skb, &snapshot, task);
	}
	rcu_read_unlock();
	return err;
}
