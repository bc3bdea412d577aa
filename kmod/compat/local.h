/* SPDX-License-Identifier: GPL-2.0-only */
/* A compare and exchange that is atomic against this CPU's interrupts. */
#ifndef _RINGSIDE_COMPAT_LOCAL_H
#define _RINGSIDE_COMPAT_LOCAL_H

#include <asm/local.h>

/* The newer call tests the CPU's own flag, and so saves two instructions. */
static __always_inline bool rs_swap_local(unsigned long *word, unsigned long old,
					  unsigned long new)
{
#ifdef try_cmpxchg_local
	return try_cmpxchg_local(word, &old, new);
#else
	return cmpxchg_local(word, old, new) == old;
#endif
}

#endif
