/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading kernel memory that may have been freed. It never faults, and the
 * sanitisers do not see it. What it gives is garbage until the caller has shown that
 * the object was alive. Peek only through a pointer that is known to be the kernel's:
 *
 *	sk = rs_peek_pointer(socket->sk);
 *	if (sk)
 *		state = rs_peek(sk->sk_state);
 */
#ifndef _RINGSIDE_COMPAT_PEEK_H
#define _RINGSIDE_COMPAT_PEEK_H

#include <linux/sizes.h>
#include <linux/uaccess.h>

static __always_inline bool rs_is_kernel_address(unsigned long address)
{
#ifdef CONFIG_X86_64
	/* A fault on a user's address, or on the vsyscall page at the top, is not fixed up. */
	return address + SZ_16M >= PAGE_OFFSET;
#else
	return address & BIT(55);
#endif
}

#if defined(CONFIG_X86_64) && defined(EX_TYPE_ZERO_REG)

#define RS_PEEK_IS_A_CALL	false

#define RS_ZERO_ON_FAULT	_ASM_EXTABLE_TYPE_REG(1b, 2b, EX_TYPE_ZERO_REG, %[to])
#define RS_PEEK(instruction, result, type, address)						\
	({ asm volatile("1: " instruction "\n2:\n" RS_ZERO_ON_FAULT			\
			: [to] "=r" (result) : "m" (*(const type *)(address))); })

/* One instruction. A fault on the kernel's addresses never sleeps, so none is disabled. */
static __always_inline u64 rs_peek_number(const void *address, size_t size)
{
	u64 number;

	if (size == 1)
		RS_PEEK("movzbq %1, %0", number, u8, address);
	else if (size == 2)
		RS_PEEK("movzwq %1, %0", number, u16, address);
	else if (size == 4)
		RS_PEEK("movl %1, %k0", number, u32, address);
	else
		RS_PEEK("movq %1, %0", number, u64, address);
	return number;
}

#else

#define RS_PEEK_IS_A_CALL	true

static __always_inline u64 rs_peek_number(const void *address, size_t size)
{
	u64 number = 0;

	if (copy_from_kernel_nofault(&number, address, size))
		return 0;
	return IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? number >> (64 - 8 * size) : number;
}

#endif

static __always_inline void *rs_peek_address(const void *address)
{
	unsigned long pointer = rs_peek_number(address, sizeof(pointer));

	if (unlikely(!rs_is_kernel_address(pointer)))
		return NULL;
	/* Tell the compiler that this is never NULL, so the caller's check joins ours. */
	if (!pointer)
		__builtin_unreachable();
	return (void *)pointer;
}

/* The bits of a field of 1, 2, 4 or 8 bytes, or 0. */
#define rs_peek(field)		rs_peek_number((__force const void *)&(field), sizeof(field))
/* A pointer that is safe to peek through, or NULL. */
#define rs_peek_pointer(field)	rs_peek_address((__force const void *)&(field))

/* Whether a field holds this pointer. */
#define rs_peek_is(field, pointer)	(rs_peek(field) == (unsigned long)(pointer))

/* Whether a node is in a list, or is an empty one. What is left of an old node is in none. */
static inline bool rs_peek_is_linked(struct list_head *node)
{
	struct list_head *next = rs_peek_pointer(node->next);

	return next && rs_peek_is(next->prev, node);
}

/* These are 0 for a lock that is free. So is any spinlock on a kernel for one CPU. */
#ifdef CONFIG_PREEMPT_RT
#define rs_peek_mutex(mutex)		rs_peek((mutex)->rtmutex.owner)
#define rs_peek_spinlock(spinlock)	rs_peek((spinlock)->lock.owner)
#else
#define rs_peek_mutex(mutex)		rs_peek((mutex)->owner)
#define rs_peek_spinlock(spinlock) \
	(IS_ENABLED(CONFIG_SMP) && rs_peek_number(&(spinlock)->rlock.raw_lock, sizeof(u32)))
#endif

/* Copies as much as fits, and returns its size with the NUL. @from may be NULL. */
static inline size_t rs_peek_text(char *to, const char *from, size_t size)
{
	size_t length = 0;

	while (from && length < size - 1 && (to[length] = rs_peek(from[length])))
		length++;
	to[length] = '\0';
	return length + 1;
}

#endif
