// SPDX-License-Identifier: GPL-2.0-only
/*
 * Triggers on long waits. A module can keep nothing in a task, so the start of
 * each wait is kept in a table by tid. Two tasks that wait at once in the same
 * slot cost the earlier one its trigger, and never cause a false one.
 */

#include <linux/slab.h>
#include <linux/workqueue.h>
#include <trace/events/sched.h>

#include "events.h"
#include "recording.h"

#define RS_NR_SLOTS	BIT(16)
/* How often to look for waits that have not ended, and may never. */
#define RS_SCAN_PERIOD	HZ

/* A slot is 0, or: the start in units of 1024 ns, whether blocked, the tid. */
#define RS_TID_BITS	22
#define RS_TID_MASK	(BIT_ULL(RS_TID_BITS) - 1)
#define RS_BLOCKED	BIT_ULL(RS_TID_BITS)
#define RS_TIME_SHIFT	(RS_TID_BITS + 1)
#define RS_UNIT_SHIFT	10

static_assert(!((PID_MAX_LIMIT - 1) >> RS_TID_BITS));

struct rs_waits {
	struct rs_recording *rec;
	struct delayed_work scan;
	u64 slots[RS_NR_SLOTS];
};

static u64 *slot_of(struct rs_recording *rec, struct task_struct *task)
{
	return &rec->config.triggers.waits->slots[task->pid % RS_NR_SLOTS];
}

static u64 stamp(void)
{
	return ktime_get_mono_fast_ns() >> RS_UNIT_SHIFT << RS_TIME_SHIFT;
}

/* Returns whether the wait is too long. The clock may step back a little. */
static bool try_fire(struct rs_recording *rec, u64 wait, u64 now)
{
	const struct rs_triggers *triggers = &rec->config.triggers;
	u64 limit = wait & RS_BLOCKED ? triggers->blocked : triggers->runnable;
	s64 waited = (s64)(now - wait) >> RS_TIME_SHIFT;

	if (!limit || waited <= 0 || waited << RS_UNIT_SHIFT < limit)
		return false;

	rs_trigger_fire(rec, wait & RS_BLOCKED ? RINGSIDE_TRIGGER_BLOCKED :
						 RINGSIDE_TRIGGER_RUNNABLE,
			wait & RS_TID_MASK, waited << RS_UNIT_SHIFT, "");
	return true;
}

/* A dead leader's tid can pass to a thread that execs, slot and all. */
static void begin_wait(struct rs_recording *rec, struct task_struct *task,
		       u64 kind, u64 now)
{
	if (task->pid && !task->exit_state && !rs_recording_is_reader(rec, task) &&
	    rs_filter_selects(&rec->config.filter, task, task_cpu(task)))
		WRITE_ONCE(*slot_of(rec, task), now | kind | task->pid);
}

static u64 find_wait(struct rs_recording *rec, struct task_struct *task)
{
	u64 wait = READ_ONCE(*slot_of(rec, task));

	return (wait & RS_TID_MASK) == task->pid ? wait : 0;
}

static void end_wait(struct rs_recording *rec, struct task_struct *task, u64 now)
{
	u64 wait = find_wait(rec, task);

	if (wait) {
		WRITE_ONCE(*slot_of(rec, task), 0);
		try_fire(rec, wait, now);
	}
}

RS_DEFINE_PROBE(sched_switch, probe_switch, void *rec, bool preempt,
		struct task_struct *prev, struct task_struct *next,
		unsigned int prev_state)
{
	unsigned int state = __task_state_index(prev_state, prev->exit_state);
	u64 now = stamp();

	if (preempt || state == RINGSIDE_STATE_RUNNABLE)
		begin_wait(rec, prev, 0, now);
	else if (state == RINGSIDE_STATE_BLOCKED)
		begin_wait(rec, prev, RS_BLOCKED, now);
	end_wait(rec, next, now);
}

/* A task can be woken before it has left its CPU, or while it waits for one. */
static void probe_wakeup(void *rec, struct task_struct *task)
{
	u64 wait = find_wait(rec, task), now;

	if (task == current || (wait && !(wait & RS_BLOCKED)))
		return;
#ifdef CONFIG_SMP
	if (READ_ONCE(task->on_cpu))
		return;
#endif
	now = stamp();
	end_wait(rec, task, now);
	begin_wait(rec, task, 0, now);
}

static void scan(struct work_struct *work)
{
	struct rs_waits *waits = container_of(work, struct rs_waits, scan.work);
	u64 now = stamp(), wait, *slot;

	for (slot = waits->slots; slot < waits->slots + RS_NR_SLOTS; slot++) {
		wait = READ_ONCE(*slot);
		if (wait && try_fire(waits->rec, wait, now))
			cmpxchg64(slot, wait, 0);
	}
	queue_delayed_work(system_dfl_wq, &waits->scan, RS_SCAN_PERIOD);
}

static void *attach(struct rs_recording *rec)
{
	struct rs_waits *waits = kvzalloc(sizeof(*waits), GFP_KERNEL_ACCOUNT);

	if (!waits)
		return ERR_PTR(-ENOMEM);

	waits->rec = rec;
	rec->config.triggers.waits = waits;
	INIT_DELAYED_WORK(&waits->scan, scan);
	queue_delayed_work(system_dfl_wq, &waits->scan, RS_SCAN_PERIOD);
	return waits;
}

static void detach(void *attachment)
{
	struct rs_waits *waits = attachment;

	cancel_delayed_work_sync(&waits->scan);
}

/* Switches before wake-ups: no wait is seen to begin and then missed ending. */
struct rs_event rs_wait_events[] = {
	{ .name = RS_WAITS_EVENT, .attach = attach, .detach = detach },
	{ .name = RS_WAITS_EVENT, RS_PROBE(sched_switch, probe_switch) },
	{ .name = RS_WAITS_EVENT, RS_PROBE(sched_wakeup, probe_wakeup) },
	{ .name = RS_WAITS_EVENT, RS_PROBE(sched_wakeup_new, probe_wakeup) },
	{}
};
