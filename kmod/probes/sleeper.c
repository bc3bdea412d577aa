// SPDX-License-Identifier: GPL-2.0-only

#include <uapi/linux/wait.h>

#include "probes/descriptors.h"
#include "probes/futex.h"
#include "probes/paths.h"
#include "probes/polls.h"
#include "probes/sites.h"

/* Four paths of this size still fit in a record. A longer one is left empty. */
#define RS_OBJECT_PATH_MAX	RINGSIDE_PATH_MAX

static void begin_wait(struct rs_sleeper *sleeper, unsigned int state, u16 site)
{
	/* Some kernels have no number for being frozen. */
	sleeper->wait = (struct ringside_wait){
		.site = site,
		.state = __task_state_index(state, 0) ?: RINGSIDE_STATE_BLOCKED,
	};
}

/* @nr is as the task gave it. Anything but a pid means one of several children. */
static void describe_child(struct rs_sleeper *sleeper, struct task_struct *task, pid_t nr)
{
	struct task_struct *child = nr > 0 ? rs_find_task(task, nr) : NULL;
	struct rs_object *object = sleeper->objects;

	rs_object_begin(object, RINGSIDE_OBJECT_CHILD, 0, sizeof(object->child));
	object->child.pid = child ? child->pid : 0;
	rs_sleeper_found(sleeper, child || nr <= 0);
}

void rs_sleeper_describe(struct rs_sleeper *sleeper, struct task_struct *task, bool is_ready)
{
	unsigned int state = rs_task_state(task);
	u16 site = rs_site_asleep(task, state);
	const struct rs_call *call = rs_call_at(site);

	begin_wait(sleeper, state, site);

	if (call->kind == RS_CALL_DESCRIPTOR)
		return rs_describe_descriptors(sleeper, task, call);
	/* In these calls, any other sleep is for memory or for a lock of the kernel's. */
	if (!(state & TASK_INTERRUPTIBLE))
		return;

	switch (call->kind) {
	case RS_CALL_LOCK:
		return rs_describe_file_lock(sleeper, task);
	case RS_CALL_POLL:
		return rs_describe_poll(sleeper, task, is_ready);
	case RS_CALL_EPOLL:
		return rs_describe_epoll(sleeper, task, is_ready);
	case RS_CALL_FUTEX:
		rs_sleeper_found(sleeper, rs_futex_describe(sleeper->objects, task));
		return;
	case RS_CALL_WAITPID:
		return describe_child(sleeper, task, rs_call_argument(task, 0));
	case RS_CALL_WAITID:
		return describe_child(sleeper, task, (int)rs_call_argument(task, 0) == P_PID ?
						     rs_call_argument(task, 1) : 0);
	}
}

size_t rs_sleeper_measure(struct rs_sleeper *sleeper)
{
	struct rs_object *object = sleeper->objects;
	size_t size = 0, path_size;

	for (; object < sleeper->objects + sleeper->wait.nr_objects; object++) {
		if (object->dentry) {
			path_size = rs_file_measure_path(object->dentry);
			if (path_size <= RS_OBJECT_PATH_MAX)
				object->head.size = sizeof(object->inode) + path_size;
			else
				object->dentry = NULL;
		}
		size += object->head.size;
	}
	return size;
}

static void copy_with_path(struct ringside_inode *to, const struct rs_object *object)
{
	size_t size = object->head.size - sizeof(*to);

	*to = object->inode;
	if (!rs_file_copy_path(to->name, size, object->dentry))
		memset(to->name, 0, size);
}

/* By words, as objects are small. The last may overlap the one before. */
static void copy_object(void *to, const struct rs_object *object)
{
	size_t last = object->head.size - sizeof(u64), at;

	BUILD_BUG_ON(sizeof(object->child) < sizeof(u64));
	for (at = 0; at < last; at += sizeof(u64))
		__builtin_memcpy(to + at, object->bytes + at, sizeof(u64));
	__builtin_memcpy(to + last, object->bytes + last, sizeof(u64));
}

void *rs_sleeper_copy(struct ringside_wait *wait, const struct rs_sleeper *sleeper)
{
	const struct rs_object *object = sleeper->objects;
	void *to = wait + 1;

	*wait = sleeper->wait;
	for (; object < sleeper->objects + sleeper->wait.nr_objects; object++) {
		if (object->dentry)
			copy_with_path(to, object);
		else
			copy_object(to, object);
		to += object->head.size;
	}
	return to;
}
