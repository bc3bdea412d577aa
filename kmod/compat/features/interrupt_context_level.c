// SPDX-License-Identifier: GPL-2.0-only

#include <linux/preempt.h>

static inline unsigned int feature(void)
{
	return interrupt_context_level();
}
