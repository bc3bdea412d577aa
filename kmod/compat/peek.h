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

#if defined(CONFIG_X86_64) && defined(__get_kernel_nofault)

/* A fault on a user's address, or on the vsyscall page at the top, is not fixed up. */
static __always_inline bool rs_is_kernel_address(unsigned long address)
{
	return address + SZ_16M >= PAGE_OFFSET;
}

/* One instruction. A fault on the kernel's addresses never sleeps, so none is disabled. */
static __always_inline u64 rs_peek_number(const void *address, size_t size)
{
	u64 quad;
	u32 word;
	u16 half;
	u8 byte;

	switch (size) {
	case 1:
		__get_kernel_nofault(&byte, address, u8, fault);
		return byte;
	case 2:
		__get_kernel_nofault(&half, address, u16, fault);
		return half;
	case 4:
		__get_kernel_nofault(&word, address, u32, fault);
		return word;
	default:
		__get_kernel_nofault(&quad, address, u64, fault);
		return quad;
	}
fault:
	return 0;
}

#else

static __always_inline bool rs_is_kernel_address(unsigned long address)
{
	return address & BIT(55);
}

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

	return rs_is_kernel_address(pointer) ? (void *)pointer : NULL;
}

/* The bits of a field of 1, 2, 4 or 8 bytes, or 0. */
#define rs_peek(field)		rs_peek_number((__force const void *)&(field), sizeof(field))
/* A pointer that is safe to peek through, or NULL. */
#define rs_peek_pointer(field)	rs_peek_address((__force const void *)&(field))

/* Whether a field holds this pointer. */
#define rs_peek_is(field, pointer)	(rs_peek(field) == (unsigned long)(pointer))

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
