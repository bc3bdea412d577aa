// SPDX-License-Identifier: GPL-2.0-only
/* Compiles nowhere, so that a lenient compiler is not a present feature. */

static inline void feature(void)
{
	rs_no_kernel_has_this();
}
