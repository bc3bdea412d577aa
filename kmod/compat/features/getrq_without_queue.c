// SPDX-License-Identifier: GPL-2.0-only

#include <trace/events/block.h>

static inline void feature(struct bio *bio)
{
	trace_block_getrq(bio);
}
