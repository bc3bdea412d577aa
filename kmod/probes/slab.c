// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's heap: samples of its allocations, and the frees of those alone. */

#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "probes/slab.h"
#include "probes/stack.h"

static bool replace(struct rs_slab *slab, u32 bucket, const void *old, const void *new)
{
	const void **slots = slab->objects[bucket];
	int i;

	for (i = 0; i < RS_BUCKET_SIZE; i++) {
		if (READ_ONCE(slots[i]) == old && cmpxchg(&slots[i], old, new) == old) {
			atomic_add(new ? 1 : -1, &slab->counts[bucket]);
			return true;
		}
	}
	return false;
}

/* It is there already if its last free went unseen. */
static bool remember(struct rs_slab *slab, const void *object)
{
	u32 bucket = hash_ptr(object, RS_BUCKET_BITS);

	replace(slab, bucket, object, NULL);
	return replace(slab, bucket, NULL, object);
}

static noinline void take(struct rs_tracer *tr, struct ringside_sampler *sampler,
			  unsigned long caller, const void *object, size_t size)
{
	struct rs_sample sample = {
		.type = RINGSIDE_REC_SAMPLE_SLAB,
		.kernel_only = true,
		.from = caller,
		.range = 1,
		.weight = ringside_sampler_take(sampler, size, tr->config.profile.intervals,
						ktime_get_mono_fast_ns()),
		.address = (unsigned long)object,
		.size = size,
	};

	if (!sample.weight || ZERO_OR_NULL_PTR(object) || rs_skips_current(tr) ||
	    (in_task() && rs_is_reader(tr, current)))
		return;

	if (remember(tr->slab, object))
		rs_stack_write(tr, &sample);
	else
		rs_stack_drop(tr);
}

static struct rs_slab_cpu *this_cpu_slab(struct rs_tracer *tr)
{
	return &tr->slab->cpus[smp_processor_id()];
}

/* An interrupt can race for the sampler, which only moves the next sample. */
static __always_inline void allocate(struct rs_tracer *tr, unsigned long caller,
				     const void *object, size_t size)
{
	struct ringside_sampler *sampler = &this_cpu_slab(tr)->sampler;

	if (unlikely(!ringside_sampler_skips(sampler, size)))
		take(tr, sampler, caller, object, size);
}

static __always_inline void release(struct rs_tracer *tr, struct rs_ring *ring,
				    const void *object)
{
	u32 bucket = hash_ptr(object, RS_BUCKET_BITS);

	if (unlikely(atomic_read(&tr->slab->counts[bucket])) && object &&
	    replace(tr->slab, bucket, object, NULL))
		rs_stack_release(ring, RINGSIDE_REC_RELEASE_SLAB, (unsigned long)object, 0);
}

/* Some kernels trace a large allocation twice in a row, as from different callers. */
static noinline bool is_echo(struct rs_slab_cpu *cpu, unsigned long caller, const void *object)
{
	bool echo = READ_ONCE(cpu->last_large) == object &&
		    READ_ONCE(cpu->last_caller) != caller;

	WRITE_ONCE(cpu->last_large, echo ? NULL : object);
	WRITE_ONCE(cpu->last_caller, caller);
	return echo;
}

RS_DEFINE_COMPAT_PROBE(kmalloc, probe_kmalloc, SPACES,
		       TP_PROTO(unsigned long caller, const void *object, size_t size),
		       TP_ARGS(caller, object, size))
{
	if (likely(size <= KMALLOC_MAX_CACHE_SIZE) || !is_echo(this_cpu_slab(tr), caller, object))
		allocate(tr, caller, object, size);
}

RS_DEFINE_COMPAT_PROBE(kmem_cache_alloc, probe_cache_alloc, SPACES,
		       TP_PROTO(unsigned long caller, const void *object, size_t size),
		       TP_ARGS(caller, object, size))
{
	allocate(tr, caller, object, size);
}

RS_DEFINE_PROBE(probe_kfree, SPACES, TP_PROTO(unsigned long caller, const void *object),
		TP_ARGS(caller, object))
{
	/* The next to get that address is no echo. */
	if (PAGE_ALIGNED(object) && READ_ONCE(this_cpu_slab(tr)->last_large) == object)
		WRITE_ONCE(this_cpu_slab(tr)->last_large, NULL);
	release(tr, ring, object);
}

RS_DEFINE_COMPAT_PROBE(kmem_cache_free, probe_cache_free, SPACES,
		       TP_PROTO(const void *object), TP_ARGS(object))
{
	release(tr, ring, object);
}

/* It has no tracepoint, and kfree_rcu() and the network free through it. */
static bool on_free_bulk(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	size_t count = regs_get_kernel_argument(regs, 1);
	void **objects = rs_hook_argument(regs, 2);

	while (count--)
		release(tr, ring, objects[count]);
	return true;
}

/* With sheaves, kfree_rcu() puts an object back with no bulk free. */
static bool on_free_rcu(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	release(tr, ring, rs_hook_argument(regs, 1));
	return true;
}

static const struct rs_hook hooks[] = {
	{ "kmem_cache_free_bulk", RINGSIDE_RING_SPACES, on_free_bulk },
	{ RS_SHEAF_FREE_RCU, RINGSIDE_RING_SPACES, on_free_rcu },
	{}
};

RS_DEFINE_SOURCES(slab, { .hooks = hooks }, RS_TRACEPOINT(kfree, probe_kfree),
		  RS_TRACEPOINT(kmem_cache_free, probe_cache_free),
		  RS_ALLOC_TRACEPOINTS(kmalloc, probe_kmalloc),
		  RS_ALLOC_TRACEPOINTS(kmem_cache_alloc, probe_cache_alloc));
