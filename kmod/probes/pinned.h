/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Looking at a task that is asleep.
 *
 * sched_waking can come while its task still runs, on the way to a sleep that it will
 * never have. But the waker holds the task's pi_lock, and nothing wakes a task without
 * that. So one that has left its CPU and its run queue stays as it is until the lock
 * is let go, as in task_call_func(). We call it pinned. Only then may its registers,
 * its stack and its pointer to a table of descriptors be read.
 */
#ifndef _RINGSIDE_PROBES_PINNED_H
#define _RINGSIDE_PROBES_PINNED_H

#include <linux/fdtable.h>
#include <linux/nospec.h>
#include <linux/sched/task_stack.h>
#include <linux/wait.h>

#include "compat/peek.h"
#include "probe.h"

/* The caller holds its pi_lock, and has seen it in a state of sleep; or is the task. */
static __always_inline bool rs_task_is_pinned(struct task_struct *task)
{
	/* After the state, as in try_to_wake_up(): a stale on_rq could be an earlier sleep's. */
	smp_rmb();

	/* A delayed task may leave its run queue between the first two tests. */
	if (unlikely(READ_ONCE(task->on_rq)) && !rs_task_is_delayed(task) && READ_ONCE(task->on_rq))
		return false;

	/* After on_rq, since a task on its way to a CPU has that set first. */
	smp_rmb();
	return rs_task_is_off_cpu(task);
}

/* For a holder of its pi_lock who is not its waker. */
static inline bool rs_task_sleeps_pinned(struct task_struct *task)
{
	unsigned int state = rs_task_state(task);

	return state != TASK_RUNNING && !(state & (TASK_WAKING | TASK_NEW | TASK_DEAD)) &&
	       rs_task_is_pinned(task);
}

static __always_inline bool rs_is_on_stack(struct task_struct *task, const void *address)
{
	return (unsigned long)address - (unsigned long)task_stack_page(task) < THREAD_SIZE;
}

/* From the innermost frame outwards. Words that no frame has set are left from earlier calls. */
#define rs_for_each_stack_word(word, task)				\
	for (word = (unsigned long *)rs_task_saved_sp(task);		\
	     word < (unsigned long *)task_pt_regs(task); word++)

/*
 * What a descriptor is now, or NULL. That need not be the file which the task's call
 * took, and another thread can close it at any time. So only peek at it.
 */
static __always_inline struct file *rs_file_at(struct task_struct *task, unsigned int fd)
{
	struct fdtable *table;

	/* A task that is killed keeps its call's registers for longer than its table. */
	if (unlikely(!task->files))
		return NULL;
	table = rs_dereference(task->files->fdt);
	if (unlikely(fd >= table->max_fds))
		return NULL;
	return rs_dereference(table->fd[array_index_nospec(fd, table->max_fds)]);
}

/*
 * Whether the task sleeps on @queue, which may be garbage. If so, whatever has that
 * queue is the object of its wait, and is alive as long as it is pinned.
 */
bool rs_sleeps_on(struct task_struct *task, struct wait_queue_head *queue);

/* The common case of that. */
static __always_inline bool rs_is_first_on(struct task_struct *task, struct wait_queue_head *queue)
{
	return rs_is_on_stack(task, (void *)rs_peek(queue->head.next));
}

/* Whether @file, which is at a descriptor that the task's call was given, is what it took. */
bool rs_call_holds(struct task_struct *task, struct file *file);

#endif
