// SPDX-License-Identifier: GPL-2.0-only
/* Never run. Its symbols and unwind rules are the seed of the elf target. */

void outside(void *memory);
void in_cxx(void) __asm__("_ZNSt6vectorIiSaIiEE9push_backERKi");
void in_rust(int size) __asm__("_RNvCs15kBYyAo9fc_7mycrate7example");

/* A stub of the linker's has its rule as an expression. */
void in_cxx(void)
{
	outside(0);
	outside(0);
}

/* So has a frame that is realigned, and of no fixed size. */
void in_rust(int size)
{
	_Alignas(64) char aligned[64];

	outside(aligned);
	outside(__builtin_alloca(size));
}
