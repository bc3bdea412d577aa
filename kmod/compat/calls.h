/* SPDX-License-Identifier: GPL-2.0-only */
/* What a system call can wait for, by its number on this architecture. */
#ifndef _RINGSIDE_COMPAT_CALLS_H
#define _RINGSIDE_COMPAT_CALLS_H

#include <linux/sched/task_stack.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "uapi/waits.h"

enum rs_call_kind {
	RS_CALL_OTHER,
	RS_CALL_DESCRIPTOR,	/* one of those in @in and @out */
	RS_CALL_LOCK,		/* a lock on its first argument */
	RS_CALL_POLL,
	RS_CALL_EPOLL,
	RS_CALL_WAITPID,
	RS_CALL_WAITID,
	RS_CALL_IO_URING,
	/* From here on, a switch has more to do than to note the number. */
	RS_CALL_FUTEX,
	RS_CALL_RESTART,
};

/**
 * struct rs_call - one system call
 * @kind: enum rs_call_kind
 * @in: which argument, from 1, is a descriptor that it may wait on; or 0
 * @out: the same, for one that it writes to
 */
struct rs_call {
	u8 kind;
	u8 in : 4;
	u8 out : 4;
};

#define RS_CALL_MASK	(RINGSIDE_SITE_CALL | RINGSIDE_SITE_32)

extern const struct rs_call rs_calls[RS_CALL_MASK + 1];

/* The calls that the kernel resumes through restart_syscall(). */
struct rs_restarted_calls {
	u16 futex;
	u16 poll;
	u16 nanosleep;
	u16 clock_nanosleep;
};

/* Native, then 32-bit. */
extern const struct rs_restarted_calls rs_restarted_calls[2];

#ifdef CONFIG_X86_64
#define rs_call_is_32_bit(task)		(!!((task)->thread_info.status & TS_COMPAT))
#define rs_call_is_native_epoll(nr)	((nr) == __NR_epoll_wait || (nr) == __NR_epoll_pwait)
#define rs_native_first_argument(regs)	((regs)->di)
#else
#define rs_call_is_32_bit(task)		(!!is_compat_thread(task_thread_info(task)))
#define rs_call_is_native_epoll(nr)	((nr) == __NR_epoll_pwait)
#define rs_native_first_argument(regs)	((regs)->orig_x0)
#endif

/* @index counts from 0. */
static __always_inline unsigned long rs_call_argument(struct task_struct *task,
						      unsigned int index)
{
	unsigned long args[RINGSIDE_SYSCALL_ARGS];

	syscall_get_arguments(task, task_pt_regs(task), args);
	return rs_call_is_32_bit(task) ? (u32)args[index] : args[index];
}

#endif
