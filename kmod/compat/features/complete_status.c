// SPDX-License-Identifier: GPL-2.0-only

#include <trace/events/block.h>

static inline void feature(void (*probe)(void *, struct request *, blk_status_t,
					 unsigned int))
{
	check_trace_callback_type_block_rq_complete(probe);
}
