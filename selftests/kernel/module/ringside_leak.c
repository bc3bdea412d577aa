// SPDX-License-Identifier: GPL-2.0-only
/* As it loads, leaks 16 MiB in each of two places and frees all of a third's. */

#include <linux/list.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#define TOTAL	SZ_16M

static LIST_HEAD(leaked);

/* Not constants, so that the large ones take the path of most callers. */
static size_t small = SZ_1K, large = SZ_16K;
module_param(small, ulong, 0);
module_param(large, ulong, 0);

static void keep(struct list_head *object)
{
	if (object)
		list_add(object, &leaked);
}

static noinline void leak_small(void)
{
	size_t done;

	for (done = 0; done < TOTAL; done += small)
		keep(kmalloc(small, GFP_KERNEL));
}

static noinline void leak_large(void)
{
	size_t done;

	for (done = 0; done < TOTAL; done += large)
		keep(kmalloc(large, GFP_KERNEL));
}

/* Older kernels would put it off for seconds, and then free in bulk. */
static void free_by_rcu(void *memory)
{
	struct { struct rcu_head head; } *object = memory;

	if (IS_ENABLED(CONFIG_KVFREE_RCU_BATCHED))
		kfree_rcu(object, head);
	else
		kfree(object);
}

/* Two thirds go back in ways that have no tracepoint. */
static noinline void leak_nothing(void)
{
	void *objects[3];
	size_t done;

	for (done = 0; done < TOTAL; done += 3 * small) {
		objects[0] = kmalloc(small, GFP_KERNEL);
		objects[1] = kmalloc(small, GFP_KERNEL | __GFP_NOFAIL);
		objects[2] = kmalloc(small, GFP_KERNEL);
		kfree(objects[0]);
		kfree_bulk(1, &objects[1]);
		free_by_rcu(objects[2]);
	}
}

static int __init leak_init(void)
{
	leak_small();
	leak_large();
	leak_nothing();
	return 0;
}
module_init(leak_init);

static void __exit leak_exit(void)
{
	struct list_head *object, *next;

	list_for_each_safe(object, next, &leaked)
		kfree(object);
}
module_exit(leak_exit);

MODULE_DESCRIPTION("Ringside's tests: a known leak");
MODULE_LICENSE("GPL");
