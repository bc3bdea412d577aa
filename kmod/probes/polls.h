/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the objects of a wait for several files: the one that is ending it if @is_ready,
 * and otherwise the likeliest few. @task is pinned.
 */
#ifndef _RINGSIDE_PROBES_POLLS_H
#define _RINGSIDE_PROBES_POLLS_H

#include "compat/calls.h"
#include "compat/layouts.h"
#include "probes/pinned.h"
#include "probes/sleeper.h"

/* Also for select(). */
void rs_describe_poll(struct rs_sleeper *sleeper, struct task_struct *task, bool is_ready);
void rs_describe_epoll(struct rs_sleeper *sleeper, struct task_struct *task, bool is_ready);

/*
 * The link of the item that is waking the task, or NULL; or the head, if none is ready. If
 * several are, or another thread is collecting them, there is no telling which it is.
 */
static __always_inline struct list_head *rs_epoll_only_ready(struct rs_eventpoll *ep)
{
	struct list_head *link = rs_peek_pointer(ep->rdllist.prev);

	if (unlikely(!link))
		return NULL;
	if (unlikely((rs_peek(ep->rdllist.next) ^ (unsigned long)link) | rs_peek_mutex(&ep->mtx)))
		return NULL;
	return link;
}

#define rs_epitem_of(link)	container_of(link, struct rs_epitem, rdllink)

/*
 * The epoll set that the task is first in line on, or NULL; and the number of its call. To be
 * on that queue says so much that none of the other tests of rs_site_is_plain() is needed.
 */
static __always_inline struct rs_eventpoll *rs_epoll_of(struct task_struct *task, unsigned int *nr)
{
	struct pt_regs *regs = task_pt_regs(task);
	struct rs_eventpoll *ep;
	struct file *file;

	*nr = syscall_get_nr(task, regs);
	if (unlikely(!rs_call_is_native_epoll(*nr)))
		return NULL;
	file = rs_file_at(task, rs_native_first_argument(regs));
	ep = likely(file) ? rs_peek_pointer(file->private_data) : NULL;
	return likely(ep && rs_is_first_on(task, &ep->wq)) ? ep : NULL;
}

#endif
