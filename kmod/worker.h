/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording's kernel thread, "ringside" in ps.
 *
 * Attaching a probe or a perf counter takes the kernel's own locks, and detaching
 * one waits for grace periods. Those waits cannot be interrupted, and last for as
 * long as a real-time loop owns the wrong CPU. So the worker does them, and a
 * command only waits for the worker: killably, and for a limited time. The worker
 * holds the module, so one that is stuck makes rmmod fail rather than hang.
 */
#ifndef _RINGSIDE_WORKER_H
#define _RINGSIDE_WORKER_H

#include <linux/completion.h>
#include <linux/ktime.h>
#include <linux/netlink.h>

struct rs_worker;

typedef int rs_job(struct rs_worker *worker, void *data, struct netlink_ext_ack *extack);

/**
 * struct rs_worker - the thread, and the one job that it has been given
 * @task: with a reference, so that it can be woken even after its exit
 * @run: the thread's life. It may free this structure.
 * @job: or NULL
 * @data: for @job
 * @cred: the caller's, which @job runs with
 * @extack: what @job has to say, since the caller's may be gone by then
 * @result: of @job
 * @done: once for each job
 * @kicked: something has changed since the thread last slept
 */
struct rs_worker {
	struct task_struct *task;
	void (*run)(struct rs_worker *worker);

	rs_job *job;
	void *data;
	const struct cred *cred;
	struct netlink_ext_ack extack;
	int result;
	struct completion done;
	int kicked;
};

/* The thread waits for its first kick. Before that, discard is the only way out. */
int rs_worker_init(struct rs_worker *worker, void (*run)(struct rs_worker *worker));
void rs_worker_discard(struct rs_worker *worker);
/* Waits for the thread's exit. Only for one that has nothing slow left to do. */
void rs_worker_join(struct rs_worker *worker);
void rs_worker_uninit(struct rs_worker *worker);

void rs_worker_kick(struct rs_worker *worker);
/* Callers take turns. @job will run, and so owns @data, whether or not they wait. */
void rs_worker_post(struct rs_worker *worker, rs_job *job, void *data);
/* Returns 0 once the result is there. After an error, post no further job. */
int rs_worker_wait(struct rs_worker *worker, unsigned long timeout);

/* These two are for the thread. The first sleeps until a kick, or a monotonic time. */
void rs_worker_sleep(struct rs_worker *worker, ktime_t until);
void rs_worker_serve(struct rs_worker *worker);

#endif
