// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shows a fault of QEMU 7.2 with no module loaded. Its cmpxchg16b works the flags
 * out by a stale record of which instruction set them last, and so can take that
 * instruction's operand for the flags themselves. An interrupt then makes them real.
 */

#include <cpuid.h>
#include <stdio.h>

#define OPERAND 0xd4000000UL

static unsigned long flags_after_exchange(void)
{
	static unsigned long pair[2] __attribute__((aligned(16)));
	unsigned long flags, low = 0, high = 0;

	/* popf ends a translated block, and leaves the record at "as they are". */
	asm volatile("sub $128, %%rsp; pushf; popf;"
		     "cmp %[operand], %%rbx; cmpxchg16b %[pair];"
		     "pushf; pop %[flags]; add $128, %%rsp"
		     : [flags] "=r"(flags), [pair] "+m"(pair), "+a"(low),
		       "+d"(high)
		     : [operand] "r"(OPERAND), "b"(0UL), "c"(0UL)
		     : "cc");
	return flags;
}

int main(void)
{
	unsigned int eax, ebx, ecx, edx;
	unsigned long flags;

	if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
	    !(ecx & bit_CMPXCHG16B)) {
		puts("this CPU has no cmpxchg16b");
		return 0;
	}
	flags = flags_after_exchange();
	printf("the flags are %#lx\n", flags);
	return (flags & OPERAND) != 0;
}
