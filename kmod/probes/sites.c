// SPDX-License-Identifier: GPL-2.0-only
/* The saved registers always hold some call's number. This knows when to believe it. */

#include "probes/sites.h"

/*
 * After a stop, a call with a timeout goes on as restart_syscall(). The registers still
 * have its arguments, and which call it was shows in where the kernel kept them.
 */
static unsigned int restarted_call(struct task_struct *task, unsigned int nr)
{
	const struct rs_restarted_calls *calls = &rs_restarted_calls[rs_call_is_32_bit(task)];
	const struct restart_block *block = &task->restart_block;
	unsigned long first = rs_call_argument(task, 0);
	bool is_futex, is_poll;

	is_futex = first >= PAGE_SIZE && (unsigned long)block->futex.uaddr == first &&
		   block->futex.val == (u32)rs_call_argument(task, 2);
	is_poll = (first ? first >= PAGE_SIZE : block->poll.has_timeout == 1) &&
		  (unsigned long)block->poll.ufds == first &&
		  block->poll.nfds == (int)rs_call_argument(task, 1);

	if (is_futex && is_poll)
		return nr;
	if (is_futex || is_poll)
		return is_futex ? calls->futex : calls->poll;
	/* A clock's id is small, or negative. */
	return first < PAGE_SIZE || (long)first < 0 ? calls->clock_nanosleep : calls->nanosleep;
}

static u16 place_and_call(struct task_struct *task, unsigned int state)
{
	int nr = syscall_get_nr(task, task_pt_regs(task));
	u16 table = rs_call_is_32_bit(task) ? RINGSIDE_SITE_32 : 0;

	if (rs_task_is_frozen(task, state))
		return ringside_site_at(RINGSIDE_PLACE_FROZEN);
	if (task->flags & RS_KERNEL_TASK)
		return ringside_site_at(RINGSIDE_PLACE_KERNEL);
	/* A signal has taken it out of its call. */
	if (task->flags & PF_SIGNALED || state & (__TASK_STOPPED | __TASK_TRACED) ||
	    nr > RINGSIDE_SITE_CALL)
		return ringside_site_at(RINGSIDE_PLACE_UNKNOWN);
	if (nr < 0)
		return ringside_site_at(RINGSIDE_PLACE_FAULT);

	if (rs_calls[table | nr].kind == RS_CALL_RESTART)
		nr = restarted_call(task, nr);
	return table | nr;
}

u16 rs_site_of(struct task_struct *task, unsigned int state)
{
	u16 site = place_and_call(task, state);

	/* io_uring claims to wait for I/O even when all that is pending is a socket. */
	if (task->in_iowait &&
	    !(rs_call_at(site)->kind == RS_CALL_IO_URING && state & TASK_INTERRUPTIBLE))
		site |= RINGSIDE_SITE_IOWAIT;
	if (rs_task_in_memstall(task))
		site |= RINGSIDE_SITE_MEMSTALL;
	return site;
}
