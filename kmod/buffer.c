// SPDX-License-Identifier: GPL-2.0-only
/* The memory of a recording: its limits, its layout and its mappings. */

#include <linux/mm.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/vmalloc.h>

#include "buffer.h"
#include "compat/compat.h"
#include "uapi/netlink.h"

/* Charged to the caller's cgroup, and never worth an OOM kill. */
#define RS_GFP	(GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | \
		 __GFP_NOWARN)

#define for_each_ring(ring, buf, cpu)					\
	for (ring = per_cpu_ptr((buf)->rings, cpu)->of;			\
	     ring < per_cpu_ptr((buf)->rings, cpu)->of + RINGSIDE_NR_KINDS; ring++)

/* Each CPU writes its own headers for every record. */
static_assert(RINGSIDE_NR_KINDS * sizeof(struct ringside_ring) % L1_CACHE_BYTES == 0);

/* Held by all recordings together. */
static atomic_long_t pages_in_use;

static unsigned long nr_pages(const struct rs_buffer *buf)
{
	return (buf->cursor_size + buf->map_size) >> PAGE_SHIFT;
}

static unsigned long per_ring_size(size_t element)
{
	return PAGE_ALIGN(nr_cpu_ids * RINGSIDE_NR_KINDS * element);
}

static unsigned long kind_size(const struct rs_buffer *buf, int kind)
{
	return PAGE_ALIGN(ringside_kind_size(buf->ring_size, kind, buf->needs));
}

static unsigned long cpu_size(const struct rs_buffer *buf)
{
	unsigned long size = 0;
	int kind;

	for (kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
		size += kind_size(buf, kind);
	return size;
}

static int fill_pages(struct page ***next, unsigned long size, int node)
{
	for (; size; size -= PAGE_SIZE) {
		struct page *page;

		if (fatal_signal_pending(current))
			return -EINTR;
		page = alloc_pages_node(node, RS_GFP, 0);
		if (!page)
			return -ENOMEM;
		*(*next)++ = page;
		cond_resched();
	}
	return 0;
}

static void put_pages(struct rs_buffer *buf)
{
	unsigned long i;

	for (i = 0; i < nr_pages(buf) && buf->pages[i]; i++) {
		put_page(buf->pages[i]);
		cond_resched();
	}
	kvfree(buf->pages);
}

/* A CPU that has been added but never started may be on a node with no memory map. */
static int node_of(int cpu)
{
	int node = cpu_to_node(cpu);

	return node != NUMA_NO_NODE && node_online(node) ? node : NUMA_NO_NODE;
}

static int get_pages(struct rs_buffer *buf, const struct cpumask *cpus)
{
	struct page **next;
	int cpu, err;

	buf->pages = kvcalloc(nr_pages(buf), sizeof(*buf->pages), RS_GFP);
	if (!buf->pages)
		return -ENOMEM;

	next = buf->pages;
	err = fill_pages(&next, buf->cursor_size +
			 per_ring_size(sizeof(struct ringside_ring)),
			 NUMA_NO_NODE);
	for_each_cpu(cpu, cpus)
		err = err ?: fill_pages(&next, cpu_size(buf), node_of(cpu));
	if (err)
		put_pages(buf);
	return err;
}

static void wake_reader(struct work_struct *work)
{
	struct rs_buffer *buf = container_of(work, struct rs_buffer, wake);

	wake_up_interruptible_poll(buf->wait, EPOLLIN | EPOLLRDNORM);
}

/*
 * PREEMPT_RT would run an ordinary irq_work in a thread bound to this CPU, which
 * a real-time loop can starve. So this one is hard, and an unbound worker wakes.
 */
static void on_wakeup(struct irq_work *work)
{
	struct rs_buffer *buf = container_of(work, struct rs_ring, wakeup)->owner;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		queue_work(system_dfl_wq, &buf->wake);
	else
		wake_reader(&buf->wake);
}

static void init_rings(struct rs_buffer *buf, const struct cpumask *cpus)
{
	unsigned long offset = per_ring_size(sizeof(struct ringside_ring));
	struct ringside_ring *shared = buf->base + buf->cursor_size;
	struct ringside_cursor *cursors = buf->base;
	int cpu, kind;

	for_each_possible_cpu(cpu) {
		for (kind = 0; kind < RINGSIDE_NR_KINDS; kind++) {
			struct rs_ring *ring = &per_cpu_ptr(buf->rings, cpu)->of[kind];
			unsigned int i = cpu * RINGSIDE_NR_KINDS + kind;

			if (cpumask_test_cpu(cpu, cpus)) {
				shared[i].offset = offset;
				shared[i].size = kind_size(buf, kind);
				offset += shared[i].size;
			}
			rs_ring_init(ring, &shared[i], &cursors[i], shared);
			ring->wakeup = IRQ_WORK_INIT_HARD(on_wakeup);
			ring->owner = buf;
			ring->closed = true;
			ring->overwrite = buf->needs & RINGSIDE_FOR_FLIGHT &&
					  ringside_is_overwritten(kind);
		}
	}
}

static int allocate(struct rs_buffer *buf, const struct cpumask *cpus)
{
	int err;

	buf->rings = alloc_percpu_gfp(struct rs_rings, GFP_KERNEL_ACCOUNT);
	if (!buf->rings)
		return -ENOMEM;

	err = get_pages(buf, cpus);
	if (err)
		goto err_pages;

	buf->base = vmap(buf->pages, nr_pages(buf), VM_MAP, PAGE_KERNEL);
	if (!buf->base) {
		err = -ENOMEM;
		goto err_vmap;
	}

	init_rings(buf, cpus);
	return 0;

err_vmap:
	put_pages(buf);
err_pages:
	free_percpu(buf->rings);
	return err;
}

/* Every present CPU gets rings, online or not, so hotplug needs no callback. */
int rs_buffer_init(struct rs_buffer *buf, u64 ring_size,
		   wait_queue_head_t *wait, struct netlink_ext_ack *extack)
{
	cpumask_var_t cpus;
	int err;

	if (!ring_size || ring_size > RINGSIDE_RING_SIZE_MAX) {
		NL_SET_ERR_MSG(extack, "a ring holds from 1 byte to 1 GiB");
		return -ERANGE;
	}
	if (!alloc_cpumask_var(&cpus, GFP_KERNEL)) {
		NL_SET_ERR_MSG(extack, "out of memory");
		return -ENOMEM;
	}
	cpumask_copy(cpus, cpu_present_mask);

	buf->wait = wait;
	INIT_WORK(&buf->wake, wake_reader);
	ring_size = max_t(u64, ring_size, RINGSIDE_RING_SIZE_MIN);
	buf->ring_size = roundup_pow_of_two(PAGE_ALIGN(ring_size));
	buf->cursor_size = per_ring_size(sizeof(struct ringside_cursor));
	buf->map_size = per_ring_size(sizeof(struct ringside_ring)) +
			cpumask_weight(cpus) * cpu_size(buf);

	if (atomic_long_add_return(nr_pages(buf), &pages_in_use) >
	    totalram_pages() / 4) {
		NL_SET_ERR_MSG(extack, "all rings together may take a quarter of the memory");
		err = -ENOMEM;
	} else {
		err = allocate(buf, cpus);
		if (err)
			NL_SET_ERR_MSG(extack, "not enough free memory for the rings");
	}

	if (err)
		atomic_long_sub(nr_pages(buf), &pages_in_use);
	free_cpumask_var(cpus);
	return err;
}

void rs_buffer_open(struct rs_buffer *buf)
{
	struct rs_ring *ring;
	int cpu;

	for_each_possible_cpu(cpu)
		for_each_ring(ring, buf, cpu)
			WRITE_ONCE(ring->closed, false);
}

static void close_own_rings(void *data)
{
	struct rs_buffer *buf = data;
	struct rs_ring *ring;
	bool still = true;

	for_each_ring(ring, buf, smp_processor_id())
		still &= rs_ring_close(ring);
	WRITE_ONCE(this_cpu_ptr(buf->rings)->still, still);
}

/*
 * This takes an interrupt on each CPU, and no grace period. A writer runs with
 * preemption off, so if the interrupt finds one, it is gone by another try.
 */
void rs_buffer_close(struct rs_buffer *buf)
{
	struct rs_ring *ring;
	int cpu;

	on_each_cpu(close_own_rings, buf, true);
	for_each_possible_cpu(cpu) {
		while (!READ_ONCE(per_cpu_ptr(buf->rings, cpu)->still) &&
		       !smp_call_function_single(cpu, close_own_rings, buf, true))
			cond_resched();

		/* For a CPU that is offline, and may come back. */
		for_each_ring(ring, buf, cpu)
			rs_ring_close(ring);
	}
}

void rs_buffer_sync(struct rs_buffer *buf)
{
	struct rs_ring *ring;
	int cpu;

	for_each_possible_cpu(cpu)
		for_each_ring(ring, buf, cpu)
			if (irq_work_is_busy(&ring->wakeup))
				irq_work_sync(&ring->wakeup);
	cancel_work_sync(&buf->wake);

	/* There, an irq_work is still touched after it has stopped being busy. */
	if (!arch_irq_work_has_interrupt())
		synchronize_rcu();
}

void rs_buffer_uninit(struct rs_buffer *buf)
{
	vunmap(buf->base);
	put_pages(buf);
	free_percpu(buf->rings);
	atomic_long_sub(nr_pages(buf), &pages_in_use);
}

int rs_buffer_mmap(struct rs_buffer *buf, struct vm_area_struct *vma)
{
	unsigned long size = vma->vm_end - vma->vm_start;
	unsigned long count = vma_pages(vma);

	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (vma->vm_flags & VM_EXEC)
		return -EPERM;

	if (vma->vm_pgoff == 0) {
		if (size != buf->cursor_size)
			return -EINVAL;
	} else if (vma->vm_pgoff == buf->cursor_size >> PAGE_SHIFT) {
		if (size != buf->map_size)
			return -EINVAL;
		if (vma->vm_flags & VM_WRITE)
			return -EPERM;
		vm_flags_clear(vma, VM_MAYWRITE);
	} else {
		return -EINVAL;
	}

	vm_flags_clear(vma, VM_MAYEXEC);
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	return vm_insert_pages(vma, vma->vm_start, buf->pages + vma->vm_pgoff,
			       &count);
}

bool rs_buffer_wants_reader(struct rs_buffer *buf)
{
	struct rs_ring *ring;
	int cpu;

	for_each_possible_cpu(cpu)
		for_each_ring(ring, buf, cpu)
			if (rs_ring_wants_reader(ring))
				return true;
	return false;
}

/* The time from which every ring is whole; 0 if none has overwritten yet. */
u64 rs_buffer_oldest(struct rs_buffer *buf)
{
	struct rs_ring *ring;
	u64 oldest = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		for_each_ring(ring, buf, cpu)
			oldest = max(oldest, rs_ring_oldest(ring));
	return oldest;
}

void rs_buffer_count(struct rs_buffer *buf, u64 *delivered, u64 *lost)
{
	struct rs_ring *ring;
	int cpu;

	*delivered = 0;
	*lost = 0;
	for_each_possible_cpu(cpu) {
		for_each_ring(ring, buf, cpu) {
			*delivered += READ_ONCE(ring->cursor->events);
			*lost += READ_ONCE(ring->shared->lost);
		}
	}
}
