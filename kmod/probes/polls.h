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

/* An item's file, if the task has it under the item's descriptor. That checks our layout. */
static __always_inline struct file *rs_epitem_file(struct task_struct *task,
						   struct rs_epitem *item)
{
	struct file *file = rs_file_at(task, rs_peek(item->fd));

	return rs_peek_is(item->file, file) ? file : NULL;
}

/* The item that became ready last, or NULL. A task sleeps only while none is. */
static __always_inline struct rs_epitem *rs_epoll_last_ready(struct rs_eventpoll *ep)
{
	struct list_head *link = rs_peek_pointer(ep->rdllist.prev);

	return link && link != &ep->rdllist ? container_of(link, struct rs_epitem, rdllink) : NULL;
}

/*
 * A file's items are removed before it is released, and are freed through RCU. So if an
 * item is in its place both before and after a description, its file was whole throughout.
 */
static __always_inline bool rs_epoll_is_still_last(struct rs_eventpoll *ep, struct rs_epitem *item)
{
	/* After all the reads that this vouches for. */
	smp_rmb();
	return rs_peek_is(ep->rdllist.prev, &item->rdllink);
}

#endif
