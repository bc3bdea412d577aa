// SPDX-License-Identifier: GPL-2.0-only
/* Finds the function that is about to block, with any unwinder. */

#include <linux/kernel.h>
#include <linux/stacktrace.h>

#include "probes/caller.h"

/* Enough for most waits. */
#define RS_FEW_FRAMES	12

static unsigned long search_stack(struct rs_search search, unsigned int depth)
{
	unsigned long ips[RS_MAX_FRAMES];
	unsigned int i, count;

	count = stack_trace_save(ips, depth, 0);
	for (i = 0; i < count; i++)
		if (rs_is_caller(&search, ips[i]))
			return ips[i];
	return 0;
}

unsigned long rs_blocking_caller(unsigned long start, unsigned long end)
{
	struct rs_search search = { start, end };

	return search_stack(search, RS_FEW_FRAMES) ?: search_stack(search, RS_MAX_FRAMES);
}
