// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/task.h>

#include "compat/compat.h"
#include "worker.h"

/* A worker can outlast its recording, so the limit on those does not cover it. */
#define RS_MAX_WORKERS	128

static atomic_t nr_workers;

static int thread(void *data)
{
	struct rs_worker *worker = data;

	worker->run(worker);
	atomic_dec(&nr_workers);
	module_put_and_kthread_exit(0);
}

int rs_worker_init(struct rs_worker *worker, void (*run)(struct rs_worker *worker))
{
	struct task_struct *task = ERR_PTR(-EBUSY);

	if (atomic_inc_return(&nr_workers) <= RS_MAX_WORKERS)
		task = kthread_create(thread, worker, KBUILD_MODNAME);
	if (IS_ERR(task)) {
		atomic_dec(&nr_workers);
		return PTR_ERR(task);
	}

	worker->task = get_task_struct(task);
	worker->run = run;
	__module_get(THIS_MODULE);
	return 0;
}

void rs_worker_discard(struct rs_worker *worker)
{
	rs_worker_join(worker);
	rs_worker_uninit(worker);
	atomic_dec(&nr_workers);
	module_put(THIS_MODULE);
}

void rs_worker_join(struct rs_worker *worker)
{
	kthread_stop(worker->task);
}

void rs_worker_uninit(struct rs_worker *worker)
{
	put_task_struct(worker->task);
}

void rs_worker_kick(struct rs_worker *worker)
{
	/* Pairs with the xchg() in rs_worker_sleep(), and publishes the change. */
	smp_store_release(&worker->kicked, true);
	wake_up_process(worker->task);
}

void rs_worker_sleep(struct rs_worker *worker, ktime_t until)
{
	set_current_state(TASK_IDLE);
	/* Hard, or PREEMPT_RT would leave the timer to a thread that can be starved. */
	if (!READ_ONCE(worker->kicked))
		schedule_hrtimeout(until == KTIME_MAX ? NULL : &until, HRTIMER_MODE_ABS_HARD);
	__set_current_state(TASK_RUNNING);
	xchg(&worker->kicked, false);
}
