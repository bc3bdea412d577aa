/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _RINGSIDE_PROBES_SLAB_H
#define _RINGSIDE_PROBES_SLAB_H

#include <linux/atomic.h>
#include <linux/cache.h>

#include "uapi/sampler.h"

#define RS_BUCKET_BITS	15
#define RS_BUCKET_SIZE	8

struct rs_slab_cpu {
	struct ringside_sampler sampler;
	const void *last_large;
	unsigned long last_caller;
} ____cacheline_aligned;

/* Most frees read only a count, which is 0, and stay out of the larger table. */
struct rs_slab {
	atomic_t counts[BIT(RS_BUCKET_BITS)];
	const void *objects[BIT(RS_BUCKET_BITS)][RS_BUCKET_SIZE];
	struct rs_slab_cpu cpus[];
};

#endif
