/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes the futex that a task waits for, and finds who owns it. */
#ifndef _RINGSIDE_PROBES_FUTEX_H
#define _RINGSIDE_PROBES_FUTEX_H

#include "compat/calls.h"
#include "compat/layouts.h"
#include "probes/objects.h"

/* How a mutex of glibc's begins. On i386, its kind comes before the count of its users. */
struct rs_mutex {
	u32 lock;
	u32 count;
	u32 owner;
	u32 users;
	u32 users_i386;
};

/* A lock's word while it is held and has waiters, in glibc and most others. */
#define RS_CONTENDED	2

/* An owner is the tid of a live task, with this bit unless that is only being joined. */
#define RS_OWNS_MUTEX	BIT(31)

/* The arguments of a call of futex(). */
struct rs_futex_call {
	unsigned long address;
	u32 op;
	u32 value;
	bool is_i386;
};

/* @task is current, or pinned. */
static inline void rs_futex_read_call(struct rs_futex_call *call, struct task_struct *task)
{
	call->address = untagged_addr(rs_call_argument(task, 0));
	call->op = rs_call_argument(task, 1);
	call->value = rs_call_argument(task, 2);
	call->is_i386 = IS_ENABLED(CONFIG_X86) && rs_call_is_32_bit(task);
}

static inline bool rs_futex_is_pi(const struct rs_futex_call *call)
{
	u32 command = call->op & FUTEX_CMD_MASK;

	return command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
}

/* If not, rs_futex_owner() has no use for its memory. A robust mutex has a tid in its word. */
static inline bool rs_futex_may_be_mutex(const struct rs_futex_call *call)
{
	return rs_futex_is_pi(call) || call->value == RS_CONTENDED || call->value & FUTEX_WAITERS;
}

/* Returns an owner, or 0. What could not be read of @mutex is zeroes. */
u32 rs_futex_owner(struct task_struct *task, const struct rs_futex_call *call,
		   const struct rs_mutex *mutex);
/* @task is pinned. */
bool rs_futex_describe(struct rs_object *object, struct task_struct *task);

#endif
