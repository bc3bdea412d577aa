// SPDX-License-Identifier: GPL-2.0-only
/* Looking at other tasks, for the dumps, without ever waiting for one. */

#include <linux/delay.h>
#include <linux/highmem.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <net/netlink.h>

#include "compat/mmput.h"
#include "probes/task.h"
#include "task.h"

/* Enough to outlast a passing mmap(), and no more. */
#define RS_MM_LOCK_TRIES	3

/* People trace when something is stuck, so this never queues. */
bool rs_task_lock_memory(struct mm_struct *mm)
{
	int tries = RS_MM_LOCK_TRIES;

	while (!mmap_read_trylock(mm)) {
		if (!--tries)
			return false;
		usleep_range(50, 100);
	}
	return true;
}

/* Copies from pages that are present, and fails rather than fault one in. */
bool rs_task_read_memory(struct mm_struct *mm, unsigned long addr, void *buf, size_t size,
			 unsigned int gup_flags)
{
	struct page *page;
	size_t part;

	if (!rs_task_lock_memory(mm))
		return false;

	for (; size; addr += part, buf += part, size -= part) {
		if (get_user_pages_remote(mm, addr, 1, gup_flags | FOLL_NOFAULT, &page, NULL) != 1)
			break;
		part = min(size, PAGE_SIZE - offset_in_page(addr));
		memcpy_from_page(buf, page, offset_in_page(addr), part);
		put_page(page);
	}

	mmap_read_unlock(mm);
	return !size;
}

struct task_struct *rs_task_get_heir(struct task_struct *leader)
{
	struct task_struct *heir = leader, *thread;

	rcu_read_lock();
	if (leader->flags & PF_EXITING && pid_alive(leader)) {
		for_each_thread(leader, thread) {
			if (!(thread->flags & PF_EXITING)) {
				heir = thread;
				break;
			}
		}
	}
	get_task_struct(heir);
	rcu_read_unlock();
	return heir;
}

static struct mm_struct *get_process_mm(struct task_struct *leader)
{
	struct task_struct *heir = rs_task_get_heir(leader);
	struct mm_struct *mm = get_task_mm(heir);

	put_task_struct(heir);
	return mm;
}

int rs_task_put(struct sk_buff *skb, int type, struct task_struct *task, bool bystander)
{
	struct ringside_task *record;
	struct rs_task_shape shape;
	struct mm_struct *mm = NULL;
	struct nlattr *attr;
	size_t size;
	void *args;

	if (thread_group_leader(task) && !bystander)
		mm = get_process_mm(task);

	rcu_read_lock();
	size = rs_task_measure(&shape, task, mm, NULL);
	rcu_read_unlock();

	attr = nla_reserve(skb, type, size);
	if (attr) {
		record = memset(nla_data(attr), 0, size);
		record->header.type = RINGSIDE_REC_TASK_DUMP;
		rcu_read_lock();
		args = rs_task_describe(record, task, &shape);
		rcu_read_unlock();

		if (bystander)
			record->flags |= RINGSIDE_TASK_BYSTANDER;
		if (mm && !rs_task_read_memory(mm, shape.args_start, args, shape.args_size,
					       FOLL_ANON | FOLL_FORCE))
			record->flags |= RINGSIDE_TASK_NO_ARGS;
	}

	/* The last reference tears the address space down, which can block. */
	if (mm)
		mmput_async(mm);
	return attr ? 0 : -EMSGSIZE;
}

/* False for a task that has no address space of its own. */
bool rs_task_measure_memory(struct ringside_memory *memory,
			    struct task_struct *leader)
{
	struct task_struct *task = rs_task_get_heir(leader);
	struct mm_struct *mm;

	task_lock(task);
	mm = task->flags & PF_KTHREAD ? NULL : task->mm;
	if (mm) {
		*memory = (struct ringside_memory){
			.tgid = task->tgid,
			.oom_score_adj = task->signal->oom_score_adj,
			.size = READ_ONCE(mm->total_vm),
			.anon = rs_sum_rss(mm, MM_ANONPAGES),
			.file = rs_sum_rss(mm, MM_FILEPAGES),
			.shmem = rs_sum_rss(mm, MM_SHMEMPAGES),
			.swap = rs_sum_rss(mm, MM_SWAPENTS),
			.locked = READ_ONCE(mm->locked_vm),
		};
		memory->peak = max_t(u64, READ_ONCE(mm->hiwater_rss),
				     memory->anon + memory->file + memory->shmem);
	}
	task_unlock(task);
	put_task_struct(task);
	return mm;
}

/*
 * Visits the leaders, then the other threads, until @visit fails; a later call
 * resumes at that task. @cursor starts at 0 and runs over the pids twice.
 */
void rs_task_for_each(long *cursor,
		      int (*visit)(struct task_struct *task, void *data),
		      void *data)
{
	while (*cursor < 2 * PID_MAX_LIMIT) {
		long round = rounddown(*cursor, PID_MAX_LIMIT);
		struct task_struct *task;
		struct pid *pid;
		int err = 0;

		rcu_read_lock();
		pid = find_ge_pid(*cursor - round, &init_pid_ns);
		task = get_pid_task(pid, PIDTYPE_PID);
		*cursor = round + (pid ? pid_nr(pid) : PID_MAX_LIMIT - 1);
		rcu_read_unlock();

		if (task) {
			if (thread_group_leader(task) == !round)
				err = visit(task, data);
			put_task_struct(task);
		}
		if (err)
			return;
		++*cursor;
		cond_resched();
	}
}
