/* SPDX-License-Identifier: GPL-2.0-only */
/* Says where a task is, from its flags and saved registers. It is current, or pinned. */
#ifndef _RINGSIDE_PROBES_SITES_H
#define _RINGSIDE_PROBES_SITES_H

#include "compat/calls.h"
#include "probe.h"

#define RS_KERNEL_TASK	(PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)

/*
 * The common case of rs_site_of(), for a task that is running or in an interruptible
 * sleep: a native call with nothing special about it, whose site is just its number.
 */
static __always_inline bool rs_site_is_plain(struct task_struct *task, unsigned int *site)
{
	*site = syscall_get_nr(task, task_pt_regs(task));

	return !(task->in_execve || task->in_iowait || task->frozen || rs_task_in_memstall(task)) &&
	       !(task->flags & (RS_KERNEL_TASK | PF_SIGNALED)) && !rs_call_is_32_bit(task) &&
	       *site <= RINGSIDE_SITE_CALL && *site != __NR_restart_syscall;
}

u16 rs_site_of(struct task_struct *task, unsigned int state);

/* Outside any call, it is of the kind RS_CALL_OTHER. */
static __always_inline const struct rs_call *rs_call_at(u16 site)
{
	return &rs_calls[ringside_site_place(site) == RINGSIDE_PLACE_CALL ? site & RS_CALL_MASK :
									    RS_CALL_MASK];
}

#endif
