/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each architecture has to say about the running task's user stack.
 *
 * rs_copy_from_user() never faults, and returns how many bytes it could not copy.
 * Before 6.4, copy_from_user_nofault() took a lock to check a copy into a ring.
 */
#ifndef _RINGSIDE_COMPAT_USER_STACK_H
#define _RINGSIDE_COMPAT_USER_STACK_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#ifdef CONFIG_X86_64

static inline bool rs_user_is_32_bit(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

static inline unsigned int rs_user_nr_regs(struct pt_regs *regs)
{
	return rs_user_is_32_bit(regs) ? 9 : 17;
}

/* By DWARF's number. The last is the program counter. */
static inline u64 rs_user_reg(struct pt_regs *regs, unsigned int number)
{
#define R(name) offsetof(struct pt_regs, name)
	static const u8 regs32[] = { R(ax), R(cx), R(dx), R(bx), R(sp), R(bp),
				     R(si), R(di), R(ip) };
	static const u8 regs64[] = { R(ax), R(dx), R(cx), R(bx), R(si), R(di),
				     R(bp), R(sp), R(r8), R(r9), R(r10), R(r11),
				     R(r12), R(r13), R(r14), R(r15), R(ip) };
#undef R

	if (rs_user_is_32_bit(regs) && number < ARRAY_SIZE(regs32))
		return *(u32 *)((void *)regs + regs32[number]);
	return *(u64 *)((void *)regs + regs64[number]);
}

static inline unsigned long rs_user_tls(void)
{
	return current->thread.fsbase;
}

#define rs_copy_from_user	copy_from_user_nmi

#else

#define rs_user_is_32_bit(regs)	compat_user_mode(regs)
#define rs_user_nr_regs(regs)	(rs_user_is_32_bit(regs) ? 0 : 33)
#define rs_user_reg(regs, n)	(((u64 *)&(regs)->user_regs)[n])
#define rs_user_tls()		(current->thread.uw.tp_value)

static inline unsigned long rs_copy_from_user(void *to, const void __user *from,
					      unsigned long size)
{
	if (!access_ok(from, size))
		return size;

	pagefault_disable();
	size = raw_copy_from_user(to, from, size);
	pagefault_enable();
	return size;
}

#endif

#endif
