/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The boot clock, straight from the counter that drives it. Between two of its updates
 * the timekeeper's clock is a linear function of cycles, here called a line. A probe with
 * a copy of it gets the very nanosecond that ktime_get_boottime_ns() would, on every CPU.
 */
#ifndef _RINGSIDE_PROBES_CLOCK_H
#define _RINGSIDE_PROBES_CLOCK_H

#include <linux/seqlock.h>

#include "compat/cycles.h"

/* The longest that one line stays valid. NTP can change the rate, and so this, by about 10%. */
#define RS_CLOCK_SPAN_NS	BIT_ULL(27)

/**
 * struct rs_clock - a line, in 32.32 fixed point and modulo 2^32 ns
 * @start: the first cycle that it covers
 * @span: how many it covers, if they are the CPU's own; or else 0
 * @slope: for each cycle
 * @offset: at @start
 * @whole: the whole clock at @start, in ns
 * @fraction: the low half of @offset
 * @seq: in a copy, the value of rs_clock_seq when it was made
 * @source: any other counter, or NULL
 * @mask: of its bits
 * @source_span: as @span, in its cycles
 */
struct rs_clock {
	u64 start;
	u64 span;
	u64 slope;
	u64 offset;
	u64 whole;
	u64 fraction;
	unsigned int seq;
	struct clocksource *source;
	u64 mask;
	u64 source_span;
};

/* The current line, which ../clock.c keeps up to date. */
extern struct rs_clock rs_clock_line;
extern seqcount_t rs_clock_seq;

/* False if there is no line just now. */
bool rs_clock_copy(struct rs_clock *copy);

static __always_inline bool rs_clock_is_current(const struct rs_clock *copy)
{
	return !__read_seqcount_retry(&rs_clock_seq, copy->seq);
}

/*
 * @elapsed is in cycles since the start. It is huge if the counter has gone back,
 * as it does on an Arm host without VHE while a virtual CPU is loaded.
 */
static __always_inline bool rs_clock_covers(const struct rs_clock *copy, u64 elapsed)
{
	return elapsed < copy->span && rs_clock_is_current(copy);
}

/* The boot clock's low bits. */
static __always_inline u32 rs_clock_at(const struct rs_clock *copy, u64 elapsed)
{
	return (elapsed * copy->slope + copy->offset) >> 32;
}

/* All of it, for one more instruction. */
static __always_inline u64 rs_clock_whole_at(const struct rs_clock *copy, u64 elapsed)
{
	return copy->whole + ((elapsed * copy->slope + copy->fraction) >> 32);
}

#endif
