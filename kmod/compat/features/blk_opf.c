// SPDX-License-Identifier: GPL-2.0-only

#include <linux/blk_types.h>

static inline bool feature(blk_opf_t flags)
{
	return op_is_write(flags);
}
