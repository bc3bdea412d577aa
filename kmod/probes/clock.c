// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cache.h>

#include "probes/clock.h"

/* Written under the timekeeper's lock, or while it does not know of us. */
seqcount_t rs_clock_seq __cacheline_aligned_in_smp = SEQCNT_ZERO(rs_clock_seq);
struct rs_clock rs_clock_line;

/* It does not wait for an update, which it may have interrupted. */
bool rs_clock_copy(struct rs_clock *copy)
{
	unsigned int seq;

	if (!READ_ONCE(rs_clock_line.slope))
		return false;

	seq = raw_seqcount_begin(&rs_clock_seq);
	*copy = rs_clock_line;
	copy->seq = seq;
	return !read_seqcount_retry(&rs_clock_seq, seq);
}
