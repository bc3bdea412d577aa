// SPDX-License-Identifier: GPL-2.0-only

#include <trace/events/block.h>

static inline void feature(struct request *rq)
{
	trace_block_rq_issue(rq);
}
