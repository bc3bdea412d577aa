// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cred.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/task.h>

#include "compat/compat.h"
#include "worker.h"

static int thread(void *data)
{
	struct rs_worker *worker = data;

	worker->run(worker);
	module_put_and_kthread_exit(0);
}

int rs_worker_init(struct rs_worker *worker, void (*run)(struct rs_worker *worker))
{
	struct task_struct *task = kthread_create(thread, worker, KBUILD_MODNAME);

	if (IS_ERR(task))
		return PTR_ERR(task);

	worker->task = get_task_struct(task);
	worker->run = run;
	init_completion(&worker->done);
	__module_get(THIS_MODULE);
	return 0;
}

void rs_worker_discard(struct rs_worker *worker)
{
	rs_worker_join(worker);
	rs_worker_uninit(worker);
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
	if (!READ_ONCE(worker->kicked))
		schedule_hrtimeout(until == KTIME_MAX ? NULL : &until, HRTIMER_MODE_ABS);
	__set_current_state(TASK_RUNNING);
	xchg(&worker->kicked, false);
}

void rs_worker_post(struct rs_worker *worker, rs_job *job, void *data)
{
	worker->data = data;
	worker->cred = get_current_cred();
	worker->extack._msg = NULL;
	/* Pairs with the xchg() in rs_worker_serve(). */
	smp_store_release(&worker->job, job);
	rs_worker_kick(worker);
}

int rs_worker_wait(struct rs_worker *worker, unsigned long timeout)
{
	long left = wait_for_completion_killable_timeout(&worker->done, timeout);

	if (left < 0)
		return -EINTR;
	return left ? 0 : -ETIMEDOUT;
}

void rs_worker_serve(struct rs_worker *worker)
{
	rs_job *job = xchg(&worker->job, NULL);
	const struct cred *own;

	if (!job)
		return;

	/* perf decides by the running task who may trace what. */
	own = override_creds(worker->cred);
	worker->result = job(worker, worker->data, &worker->extack);
	revert_creds(own);
	put_cred(worker->cred);
	complete(&worker->done);
}
