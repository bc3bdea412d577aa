/* SPDX-License-Identifier: GPL-2.0-only */
/* Each architecture's cycle counter. */
#ifndef _RINGSIDE_COMPAT_CYCLES_H
#define _RINGSIDE_COMPAT_CYCLES_H

#include <linux/clocksource.h>
#include <asm/timex.h>

/*
 * rs_cycles() may be read ahead of earlier instructions, unless rs_cycles_fence()
 * comes between. rs_cycles_drive() says whether a clocksource is that counter,
 * with no erratum: which is when the vDSO reads it too.
 */
#ifdef CONFIG_X86_64

/* As rdtsc(), where the compiler spends a move more. */
static __always_inline u64 rs_cycles(void)
{
	u64 cycles;

	asm volatile("rdtsc; shl $32, %%rdx; or %%rdx, %0" : "=a" (cycles) : : "rdx", "cc");
	return cycles;
}

#define rs_cycles_fence()	barrier_nospec()
#define rs_cycles_drive(source)	((source)->vdso_clock_mode == VDSO_CLOCKMODE_TSC)

#else

#define rs_cycles()		read_sysreg(cntvct_el0)
#define rs_cycles_fence()	isb()
#define rs_cycles_drive(source)	((source)->vdso_clock_mode != VDSO_CLOCKMODE_NONE)

#endif

#endif
