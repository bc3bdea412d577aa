/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording's kernel thread, "ringside" in ps.
 *
 * Attaching a probe or a perf counter takes the kernel's own locks, and detaching
 * one waits for grace periods. Those waits cannot be interrupted, and last for as
 * long as a real-time loop owns the wrong CPU. So the worker does them, and never
 * a command. It holds the module, so one that is stuck makes rmmod fail, not hang.
 */
#ifndef _RINGSIDE_WORKER_H
#define _RINGSIDE_WORKER_H

#include <linux/ktime.h>

/**
 * struct rs_worker - the thread
 * @task: with a reference, so that it can be woken even after its exit
 * @run: the thread's main function. It may free this structure.
 * @kicked: something has changed since the thread last slept
 */
struct rs_worker {
	struct task_struct *task;
	void (*run)(struct rs_worker *worker);
	int kicked;
};

/*
 * The thread waits for its first kick; before that, discard is the only way out.
 * Fails with -EBUSY if too many threads have yet to finish.
 */
int rs_worker_init(struct rs_worker *worker, void (*run)(struct rs_worker *worker));
void rs_worker_discard(struct rs_worker *worker);
/* Waits for the thread's exit. Only for one that has nothing slow left to do. */
void rs_worker_join(struct rs_worker *worker);
void rs_worker_uninit(struct rs_worker *worker);

void rs_worker_kick(struct rs_worker *worker);
/* For the thread: sleeps until a kick, or until that time of the monotonic clock. */
void rs_worker_sleep(struct rs_worker *worker, ktime_t until);

#endif
