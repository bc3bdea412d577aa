/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the function in which the running task blocked. */
#ifndef _RINGSIDE_PROBES_CALLER_H
#define _RINGSIDE_PROBES_CALLER_H

#include <linux/types.h>

/* Enough for our own frames, the longest chain of __sched functions (down()'s), and its caller. */
#define RS_MAX_FRAMES	32

struct rs_search {
	unsigned long start;
	unsigned long end;
	bool reached;
};

/* Give it each return address, innermost first. True for the first past the scheduler's. */
static inline bool rs_is_caller(struct rs_search *search, unsigned long ip)
{
	if (ip < search->start || ip >= search->end)
		return search->reached;

	search->reached = true;
	return false;
}

/*
 * What /proc/PID/wchan will say of the running task: its first return address
 * past those in the scheduler's text, from @start to @end. Or 0. Every
 * uninterruptible wait pays for this, so compat/ has a version for each unwinder.
 */
unsigned long rs_blocking_caller(unsigned long start, unsigned long end);

#endif
