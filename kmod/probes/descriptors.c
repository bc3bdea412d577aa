// SPDX-License-Identifier: GPL-2.0-only
/*
 * Since the call took its file, another thread may have closed the descriptor or put
 * another file there. So the descriptor only suggests an object, and the sleeper's stack
 * has to bear it out: by an entry on that object's wait queue, if it has one that we know.
 */

#include <linux/fs.h>
#include <linux/pipe_fs_i.h>
#include <linux/tty.h>

#include "compat/layouts.h"
#include "compat/locks.h"
#include "probes/descriptors.h"
#include "probes/pinned.h"
#include "probes/sockets.h"

/* How far to follow those who wait for a file lock behind each other. */
#define RS_BLOCKERS_MAX	64

bool rs_file_is_unchanged(struct task_struct *task, unsigned int fd, const struct rs_file *view)
{
	struct file *file = view->file;

	/* After all the reads that this vouches for. */
	smp_rmb();
	return rs_file_at(task, fd) == file && rs_peek_is(file->f_inode, view->inode) &&
	       rs_peek_is(file->f_path.dentry, view->dentry) &&
	       rs_peek_pointer(file->private_data) == view->data;
}

static bool sleeps_on_pipe(struct task_struct *task, const struct rs_file *view, bool *writing)
{
	struct pipe_inode_info *pipe = view->data;

	if (!pipe || !rs_peek_is(view->inode->i_pipe, pipe))
		return false;
	*writing = !rs_sleeps_on(task, &pipe->rd_wait);
	return !*writing || rs_sleeps_on(task, &pipe->wr_wait);
}

static bool sleeps_on_socket(struct task_struct *task, const struct rs_file *view, bool is_unix)
{
	struct socket *socket = view->data;
	struct wait_queue_head *peers;

	if (rs_sleeps_on(task, &socket->wq.wait))
		return true;
	/* All who send to one peer share its queue, which therefore proves too little. */
	peers = is_unix ? rs_socket_peer_queue(socket) : NULL;
	return peers && rs_sleeps_on(task, peers) && rs_call_holds(task, view->file);
}

/* Corrects @writing where the queue knows better than the call. */
static bool is_awaited(struct task_struct *task, const struct rs_file *view,
		       const struct rs_object *object, bool *writing)
{
	struct rs_timerfd_ctx *timerfd = view->data;
	struct rs_eventfd_ctx *eventfd = view->data;
	struct tty_struct *tty;

	switch (object->head.type) {
	case RINGSIDE_OBJECT_PIPE:
		return sleeps_on_pipe(task, view, writing);
	case RINGSIDE_OBJECT_TCP:
	case RINGSIDE_OBJECT_UDP:
	case RINGSIDE_OBJECT_UNIX:
	case RINGSIDE_OBJECT_SOCKET:
		return sleeps_on_socket(task, view, object->head.type == RINGSIDE_OBJECT_UNIX);
	case RINGSIDE_OBJECT_TERMINAL:
		tty = rs_file_tty(view);
		return tty && (rs_sleeps_on(task, &tty->read_wait) ||
			       rs_sleeps_on(task, &tty->write_wait));
	case RINGSIDE_OBJECT_TIMER:
		return timerfd && rs_sleeps_on(task, &timerfd->wqh);
	case RINGSIDE_OBJECT_OTHER:
		if (!strcmp(object->bytes + sizeof(object->inode), "[eventfd]"))
			return eventfd && rs_sleeps_on(task, &eventfd->wqh);
	}
	/* A stored file has no queue. Its waits are for pages, locks, a journal or a disk. */
	return rs_call_holds(task, view->file);
}

/* @argument counts from 1. */
static bool describe_argument(struct rs_object *object, struct task_struct *task,
			      unsigned int argument, bool writing)
{
	struct rs_file view;
	unsigned int fd;

	if (!argument)
		return false;

	fd = rs_call_argument(task, argument - 1);
	if (!rs_file_view(&view, rs_file_at(task, fd)) || !rs_object_describe(object, &view) ||
	    !is_awaited(task, &view, object, &writing))
		return false;

	object->head.flags &= ~RINGSIDE_OBJECT_WRITING;
	if (writing)
		object->head.flags |= RINGSIDE_OBJECT_WRITING;
	return rs_file_is_unchanged(task, fd, &view);
}

static bool is_stored(const struct rs_object *object)
{
	return object->head.type == RINGSIDE_OBJECT_FILE ||
	       object->head.type == RINGSIDE_OBJECT_OTHER;
}

/*
 * A call that moves data holds two files. A wait for a pipe or a socket is interruptible
 * and shows on its queue. Any other is a stored file's, but of two we cannot say whose.
 */
void rs_describe_descriptors(struct rs_sleeper *sleeper, struct task_struct *task,
			     const struct rs_call *call)
{
	bool interruptible = rs_task_state(task) & TASK_INTERRUPTIBLE;
	struct rs_object *objects = sleeper->objects;
	unsigned int count = 0;

	if (!call->in || !call->out) {
		rs_sleeper_found(sleeper, describe_argument(objects, task, call->in ?: call->out,
							    call->out));
		return;
	}

	if (describe_argument(objects, task, call->in, false))
		count += is_stored(objects) != interruptible;
	if (describe_argument(objects + count, task, call->out, true))
		count += is_stored(objects + count) != interruptible;
	sleeper->wait.nr_objects = count;
	sleeper->wait.total = count;
}

/* A request for a lock has a queue of its own, whose only entry is on the sleeper's stack. */
static struct file_lock_core *find_request(struct task_struct *task, struct file *file)
{
	struct file_lock_core *request;
	struct wait_queue_entry *entry;
	struct list_head *head;
	unsigned long *word;

	rs_for_each_stack_word(word, task) {
		if (READ_ONCE_NOCHECK(*word) != (unsigned long)task)
			continue;

		entry = container_of((void *)word, struct wait_queue_entry, private);
		head = rs_peek_pointer(entry->entry.next);
		if (!head || !rs_peek_is(head->next, &entry->entry))
			continue;

		request = container_of(head, struct file_lock_core, flc_wait.head);
		if (rs_peek_is(request->flc_file, file) && rs_peek(request->flc_pid) == task->tgid)
			return request;
	}
	return NULL;
}

/* The process that took the lock, if it lives and has not let go. Otherwise 0. */
static pid_t find_holder(struct file_lock_core *request, struct inode *inode)
{
	struct file_lock_core *lock = request, *waiter = NULL, *blocker;
	struct file *file;
	int count;
	pid_t pid;

	for (count = 0; (blocker = rs_peek_pointer(lock->flc_blocker)); count++) {
		if (count == RS_BLOCKERS_MAX)
			return 0;
		waiter = lock;
		lock = blocker;
	}

	pid = rs_peek(lock->flc_pid);
	file = rs_peek_pointer(lock->flc_file);
	if (!waiter || rs_peek_is(lock->flc_list.next, &lock->flc_list) ||
	    !file || !rs_peek_is(file->f_inode, inode))
		return 0;

	/* After those reads: a lock releases its waiters before it is freed. */
	smp_rmb();
	if (!rs_peek_is(waiter->flc_blocker, lock))
		return 0;
	return pid > 0 && find_pid_ns(pid, &init_pid_ns) ? pid : 0;
}

void rs_describe_file_lock(struct rs_sleeper *sleeper, struct task_struct *task)
{
	unsigned int fd = rs_call_argument(task, 0);
	struct rs_object *object = sleeper->objects;
	struct file_lock_core *request;
	struct rs_file view;

	if (!rs_file_view(&view, rs_file_at(task, fd)))
		return;

	request = find_request(task, view.file);
	if (!request || !rs_object_describe(object, &view) ||
	    object->head.type < RINGSIDE_OBJECT_PIPE ||
	    !rs_sleeper_found(sleeper, rs_file_is_unchanged(task, fd, &view)))
		return;

	object->head.type = RINGSIDE_OBJECT_FILE_LOCK;
	sleeper->wait.owner = find_holder(request, view.inode);
}
