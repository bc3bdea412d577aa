// SPDX-License-Identifier: GPL-2.0-only

#include <linux/blktrace_api.h>

static inline void feature(char *rwbs)
{
	blk_fill_rwbs(rwbs, REQ_OP_READ);
}
