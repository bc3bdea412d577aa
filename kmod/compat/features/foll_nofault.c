// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>

static inline unsigned int feature(void)
{
	return FOLL_NOFAULT;
}
