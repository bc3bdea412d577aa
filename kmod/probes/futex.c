// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel knows the owner only of a PI futex. For the rest we go by what glibc
 * keeps beside the word, and believe it only if that is a thread of the same process.
 */

#include "probes/futex.h"
#include "probes/pinned.h"

#define RS_KEY_KIND	(FUT_OFF_INODE | FUT_OFF_MMSHARED)

static struct task_struct *find_sibling(struct task_struct *task, u32 tid)
{
	struct task_struct *found = tid && tid < PID_MAX_LIMIT ? rs_find_task(task, tid) : NULL;

	return found && same_thread_group(found, task) ? found : NULL;
}

/* To join a thread is to wait until the kernel clears its tid, in a futex that is not private. */
static struct task_struct *find_joined(struct task_struct *task, const struct rs_futex_call *call)
{
	struct task_struct *found;

	if (call->op & FUTEX_PRIVATE_FLAG)
		return NULL;
	found = find_sibling(task, call->value);
	return found && (unsigned long)found->clear_child_tid == call->address ? found : NULL;
}

u32 rs_futex_owner(struct task_struct *task, const struct rs_futex_call *call,
		   const struct rs_mutex *mutex)
{
	struct task_struct *owner = NULL;

	if (rs_futex_is_pi(call))
		owner = rs_find_task(task, mutex->lock & FUTEX_TID_MASK);
	else if (mutex->lock == call->value && (call->is_i386 ? mutex->users_i386 : mutex->users))
		owner = find_sibling(task, mutex->owner);
	if (owner)
		return owner->pid | RS_OWNS_MUTEX;

	owner = find_joined(task, call);
	return owner ? owner->pid : 0;
}

static bool is_key_of(const union futex_key *key, unsigned long address)
{
	u32 offset = rs_peek(key->both.offset);

	return offset & RS_KEY_KIND && (offset & ~RS_KEY_KIND) == offset_in_page(address) &&
	       rs_peek(key->both.ptr);
}

/* Only the kernel's own key tells if the memory is shared, and that is on the stack. */
static const union futex_key *find_key(struct task_struct *task, unsigned long address)
{
	struct rs_futex_q *q;
	unsigned long *word;

	rs_for_each_stack_word(word, task) {
		if (READ_ONCE_NOCHECK(*word) != (unsigned long)task)
			continue;

		q = container_of((void *)word, struct rs_futex_q, task);
		/* It is on its queue, or has just been taken off and made an empty list. */
		if (!rs_peek_is_linked(&q->list.node_list))
			continue;
		if (is_key_of(&q->key, address))
			return &q->key;
		if (is_key_of(&q->old_key, address))
			return &q->old_key;
	}
	return NULL;
}

bool rs_futex_describe(struct rs_object *object, struct task_struct *task)
{
	struct ringside_futex *futex = &object->futex;
	const union futex_key *key;
	struct rs_futex_call call;
	bool is_mutex;

	rs_futex_read_call(&call, task);
	/* A condition can hold any value, but glibc waits for those with FUTEX_WAIT_BITSET. */
	is_mutex = rs_futex_is_pi(&call) ||
		   ((call.op & FUTEX_CMD_MASK) == FUTEX_WAIT && call.value == RS_CONTENDED);

	rs_object_begin(object, RINGSIDE_OBJECT_FUTEX, is_mutex ? RINGSIDE_OBJECT_MUTEX : 0,
			sizeof(*futex));
	futex->address = call.address;
	futex->space = task->tgid;
	futex->offset = call.address;
	if (call.op & FUTEX_PRIVATE_FLAG)
		return true;

	key = find_key(task, call.address);
	if (key && rs_peek(key->both.offset) & FUT_OFF_INODE) {
		object->head.flags |= RINGSIDE_OBJECT_SHARED;
		futex->space = rs_peek(key->shared.i_seq);
		futex->offset = rs_peek(key->shared.pgoff) << PAGE_SHIFT |
				offset_in_page(call.address);
	}
	return key;
}
