/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel heap profile's table of sampled objects that have not been freed. */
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

/* @counts has the number of objects in each bucket. Most frees see 0, and skip @objects. */
struct rs_slab {
	atomic_t counts[BIT(RS_BUCKET_BITS)];
	const void *objects[BIT(RS_BUCKET_BITS)][RS_BUCKET_SIZE];
	struct rs_slab_cpu cpus[];
};

#endif
