// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's heap: samples of its allocations, and the frees of those alone. */

#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "events.h"
#include "hooks.h"
#include "recording.h"
#include "stack.h"

#define RS_SLAB_EVENT	"ringside/slab"
#define RS_BUCKET_BITS	15
#define RS_BUCKET_SIZE	8

struct slab_cpu {
	struct ringside_sampler sampler;
	const void *last_large;
	unsigned long last_caller;
} ____cacheline_aligned;

/* Most frees read only a count, which is 0, and stay out of the larger table. */
struct rs_slab {
	atomic_t counts[BIT(RS_BUCKET_BITS)];
	const void *objects[BIT(RS_BUCKET_BITS)][RS_BUCKET_SIZE];
	struct slab_cpu cpus[];
};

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

static noinline void take(struct rs_recording *rec, struct ringside_sampler *sampler,
			  unsigned long caller, const void *object, size_t size)
{
	struct rs_profile *profile = &rec->config.profile;
	struct rs_sample sample = {
		.type = RINGSIDE_REC_SAMPLE_SLAB,
		.kernel_only = true,
		.from = caller,
		.range = 1,
		.weight = ringside_sampler_take(sampler, size, profile->intervals,
						ktime_get_mono_fast_ns()),
		.address = (unsigned long)object,
		.size = size,
	};

	if (!sample.weight || ZERO_OR_NULL_PTR(object) || rs_recording_skips(rec) ||
	    (in_task() && rs_recording_is_reader(rec, current)))
		return;

	if (remember(profile->slab, object))
		rs_stack_write(rec, &sample);
	else
		rs_stack_drop(rec);
}

/* An interrupt can race for the sampler, which only moves the next sample. */
static __always_inline void allocate(struct rs_recording *rec, unsigned long caller,
				     const void *object, size_t size)
{
	struct ringside_sampler *sampler;

	preempt_disable_notrace();
	sampler = &rec->config.profile.slab->cpus[smp_processor_id()].sampler;
	if (unlikely(!ringside_sampler_skips(sampler, size)))
		take(rec, sampler, caller, object, size);
	preempt_enable_notrace();
}

static __always_inline void release(struct rs_recording *rec, const void *object)
{
	struct rs_slab *slab = rec->config.profile.slab;
	u32 bucket = hash_ptr(object, RS_BUCKET_BITS);

	if (unlikely(atomic_read(&slab->counts[bucket])) && object &&
	    replace(slab, bucket, object, NULL))
		rs_stack_release(rec, RINGSIDE_REC_RELEASE_SLAB, (unsigned long)object, 0);
}

static struct slab_cpu *this_slab_cpu(struct rs_recording *rec)
{
	return &rec->config.profile.slab->cpus[raw_smp_processor_id()];
}

/* Some kernels trace a large one twice in a row, as from different callers. */
static noinline bool is_echo(struct rs_recording *rec, unsigned long caller,
			     const void *object)
{
	struct slab_cpu *cpu = this_slab_cpu(rec);
	bool echo = READ_ONCE(cpu->last_large) == object &&
		    READ_ONCE(cpu->last_caller) != caller;

	WRITE_ONCE(cpu->last_large, echo ? NULL : object);
	WRITE_ONCE(cpu->last_caller, caller);
	return echo;
}

RS_DEFINE_PROBE(kmalloc, probe_kmalloc, void *rec, unsigned long caller,
		const void *object, size_t size)
{
	if (likely(size <= KMALLOC_MAX_CACHE_SIZE) || !is_echo(rec, caller, object))
		allocate(rec, caller, object, size);
}

RS_DEFINE_PROBE(kmem_cache_alloc, probe_cache_alloc, void *rec,
		unsigned long caller, const void *object, size_t size)
{
	allocate(rec, caller, object, size);
}

static void probe_kfree(void *rec, unsigned long caller, const void *object)
{
	/* The next to get that address is no echo. */
	if (PAGE_ALIGNED(object) && READ_ONCE(this_slab_cpu(rec)->last_large) == object)
		WRITE_ONCE(this_slab_cpu(rec)->last_large, NULL);
	release(rec, object);
}

RS_DEFINE_PROBE(kmem_cache_free, probe_cache_free, void *rec, const void *object)
{
	release(rec, object);
}

/* It has no tracepoint, and kfree_rcu() and the network free through it. */
static bool on_free_bulk(struct rs_recording *rec, struct pt_regs *regs)
{
	size_t count = regs_get_kernel_argument(regs, 1);
	void **objects = rs_hook_argument(regs, 2);

	while (count--)
		release(rec, objects[count]);
	return true;
}

/* With sheaves, kfree_rcu() puts an object back with no bulk free. */
static bool __maybe_unused on_free_rcu(struct rs_recording *rec, struct pt_regs *regs)
{
	release(rec, rs_hook_argument(regs, 1));
	return true;
}

static void *attach(struct rs_recording *rec)
{
	struct rs_slab *slab;
	int cpu;

	slab = kvzalloc(struct_size(slab, cpus, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!slab)
		return ERR_PTR(-ENOMEM);

	for_each_possible_cpu(cpu)
		slab->cpus[cpu].sampler.random = get_random_u64();
	rec->config.profile.slab = slab;
	return slab;
}

static const struct rs_hook hooks[] = {
	{ "kmem_cache_free_bulk", on_free_bulk, .follows_memory = true },
#ifdef CONFIG_KVFREE_RCU_BATCHED
	{ "kvfree_call_rcu", on_free_rcu, .follows_memory = true },
#endif
	{}
};

/* Frees before allocations: none is seen to begin and then missed ending. */
struct rs_event rs_slab_events[] = {
	{ .name = RS_SLAB_EVENT, .attach = attach },
	{ .name = RS_SLAB_EVENT, .hooks = hooks },
	{ .name = RS_SLAB_EVENT, RS_PROBE(kfree, probe_kfree) },
	{ .name = RS_SLAB_EVENT, RS_PROBE(kmem_cache_free, probe_cache_free) },
	{ .name = RS_SLAB_EVENT, RS_PROBE(kmalloc, probe_kmalloc) },
	{ .name = RS_SLAB_EVENT, RS_PROBE(kmem_cache_alloc, probe_cache_alloc) },
#ifdef HAVE_KMALLOC_NODE
	{ .name = RS_SLAB_EVENT, RS_PROBE(kmalloc_node, probe_kmalloc_node) },
	{ .name = RS_SLAB_EVENT, RS_PROBE(kmem_cache_alloc_node, probe_cache_alloc_node) },
#endif
	{}
};
