/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Sampling by bytes, for the kernel's heap and for programs'. Points fall on the
 * stream of allocated bytes as a Poisson process, and each stands for the mean
 * interval between them. An allocation that is larger stands for itself. So a
 * weight's expectation is always the size, even if the interval changes.
 */
#ifndef _UAPI_RINGSIDE_SAMPLER_H
#define _UAPI_RINGSIDE_SAMPLER_H

#include <linux/types.h>

/* The interval doubles if a window of 2^27 ns has more samples than this. */
#define RINGSIDE_SAMPLER_BUDGET	512
#define RINGSIDE_SAMPLER_WINDOW	27

struct ringside_intervals {
	__u32 least;
	__u32 most;
};

/* Starts as zeroes, but for @random. */
struct ringside_sampler {
	__u64 left;			/* bytes before the next point */
	__u64 interval;
	__u64 random;
	__u64 window;
	__u32 taken;			/* in that window */
};

/* If this is false, ask ringside_sampler_take(). */
static inline int ringside_sampler_skips(struct ringside_sampler *s, __u64 size)
{
	__u64 left = s->left;

	if (size > left || size >= s->interval)
		return 0;
	s->left = left - size;
	return 1;
}

/* -ln(uniform) * @mean, without floating point. */
static inline __u64 ringside_sampler_gap(struct ringside_sampler *s, __u64 mean)
{
	__u64 x, log2;
	int bit, zeroes;

	s->random = s->random * 6364136223846793005ULL + 1442695040888963407ULL;
	x = s->random >> 32 | 1;
	zeroes = __builtin_clz(x);
	x <<= zeroes;
	log2 = (zeroes + 1) << 16;

	/* x / 2^31 is in [1, 2), and each squaring shows a bit of its logarithm. */
	for (bit = 1 << 15; bit; bit >>= 1) {
		x = x * x >> 31;
		if (x >> 32) {
			x >>= 1;
			log2 -= bit;
		}
	}

	/* 45426 is ln 2 * 2^16. */
	return (mean * (log2 * 45426 >> 16) >> 16) ?: 1;
}

static inline __u64 ringside_sampler_pace(struct ringside_sampler *s,
					  __u64 interval, __u64 now)
{
	__u64 passed = (now >> RINGSIDE_SAMPLER_WINDOW) - s->window;

	if (passed) {
		if (s->taken < RINGSIDE_SAMPLER_BUDGET / 4 || passed > 1)
			interval = passed < 32 ? interval >> passed : 0;
		s->window += passed;
		s->taken = 0;
	} else if (++s->taken >= RINGSIDE_SAMPLER_BUDGET) {
		interval *= 2;
		s->taken /= 2;
	}
	return interval;
}

/* Returns the bytes that this allocation stands for; 0 if it is no sample. */
static inline __u64 ringside_sampler_take(struct ringside_sampler *s, __u64 size,
					  struct ringside_intervals limits,
					  __u64 now)
{
	__u64 interval = s->interval, left = s->left, weight = 0;

	if (!interval) {
		interval = limits.least;
		left = ringside_sampler_gap(s, interval);
	}

	if (size >= interval) {
		weight = size;
	} else {
		for (; left < size; left += ringside_sampler_gap(s, interval))
			weight += interval;
	}

	interval = ringside_sampler_pace(s, interval, now);
	interval = interval < limits.least ? limits.least :
		   interval > limits.most ? limits.most : interval;
	s->interval = interval;
	/* A Poisson process is memoryless, so a new gap can be drawn at any point. */
	s->left = ringside_sampler_gap(s, interval);
	return weight;
}

#endif
