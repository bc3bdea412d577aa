/* SPDX-License-Identifier: GPL-2.0-only */
/* Says where a task is, from its flags and saved registers. It is current, or pinned. */
#ifndef _RINGSIDE_PROBES_SITES_H
#define _RINGSIDE_PROBES_SITES_H

#include "compat/calls.h"
#include "probe.h"

#define RS_KERNEL_TASK	(PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)

static __always_inline bool rs_is_in_native_call(struct task_struct *task, unsigned int *nr)
{
	if (unlikely(task->flags & (RS_KERNEL_TASK | PF_SIGNALED)))
		return false;
	if (unlikely(rs_call_is_32_bit(task)))
		return false;
	*nr = syscall_get_nr(task, task_pt_regs(task));
	return likely(*nr <= RINGSIDE_SITE_CALL);
}

/*
 * The common case of rs_site_of(), for a task that is running or in an interruptible
 * sleep: a native call with nothing special about it, whose site is just its number.
 * Its kind also has to be below @limit, which is RS_CALL_RESTART at most.
 */
static __always_inline bool rs_site_is_plain(struct task_struct *task, unsigned int *site,
					     enum rs_call_kind limit)
{
	if (unlikely(task->in_execve || task->in_iowait || task->frozen ||
		     rs_task_in_memstall(task)))
		return false;
	return rs_is_in_native_call(task, site) && likely(rs_calls[*site].kind < limit);
}

u16 rs_site_of(struct task_struct *task, unsigned int state);

/* The same, but quicker for most sleeps. */
static __always_inline u16 rs_site_asleep(struct task_struct *task, unsigned int state)
{
	unsigned int site;

	if ((state & ~TASK_FREEZABLE) == TASK_INTERRUPTIBLE &&
	    rs_site_is_plain(task, &site, RS_CALL_RESTART))
		return site;
	return rs_site_of(task, state);
}

/* Outside any call, it is of the kind RS_CALL_OTHER. */
static __always_inline const struct rs_call *rs_call_at(u16 site)
{
	return &rs_calls[ringside_site_place(site) == RINGSIDE_PLACE_CALL ? site & RS_CALL_MASK :
									    RS_CALL_MASK];
}

#endif
