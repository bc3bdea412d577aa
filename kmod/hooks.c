// SPDX-License-Identifier: GPL-2.0-only
/* Hooks are kprobes. A list of them is attached wholly or not at all. */

#include <linux/kprobes.h>
#include <linux/slab.h>

#include "compat/tracing.h"
#include "hooks.h"
#include "recording.h"

#define RS_MAX_HOOKS	8
/* How many tasks may be inside a function at once, each owed an exit. */
#define RS_MAX_INSIDE	1024

struct hook {
	struct kretprobe probe;		/* without an exit, only its kprobe */
	const struct rs_hook *what;
	struct rs_recording *rec;
};

/* The kernel takes arrays of pointers, and waits once for a whole array. */
struct attachment {
	int count;
	struct hook hooks[RS_MAX_HOOKS];
	struct kprobe *kprobes[RS_MAX_HOOKS];
	struct kretprobe *kretprobes[RS_MAX_HOOKS];
};

static int on_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct hook *hook = container_of(kprobe, struct hook, probe.kp);

	hook->what->entry(hook->rec, regs);
	return 0;
}

/* NULL once the hook is being detached. */
static struct hook *hook_of(struct kretprobe_instance *instance)
{
	BUILD_BUG_ON(offsetof(struct hook, probe));
	return (struct hook *)get_kretprobe(instance);
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct hook *hook = hook_of(instance);

	return !hook || !hook->what->entry(hook->rec, regs);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct hook *hook = hook_of(instance);

	if (hook)
		hook->what->exit(hook->rec, regs_return_value(regs));
	return 0;
}

static struct attachment *prepare(struct rs_recording *rec,
				  const struct rs_hook *what, u32 flags)
{
	struct attachment *all = kzalloc(sizeof(*all), GFP_KERNEL_ACCOUNT);

	for (; all && what->symbol && !WARN_ON(all->count == RS_MAX_HOOKS); what++) {
		struct hook *hook = &all->hooks[all->count];

		*hook = (struct hook){
			.probe.kp.symbol_name = what->symbol,
			.probe.kp.flags = flags,
			.probe.kp.pre_handler = on_call,
			.probe.entry_handler = on_entry,
			.probe.handler = on_return,
			.probe.maxactive = RS_MAX_INSIDE,
			.what = what,
			.rec = rec,
		};
		all->kprobes[all->count] = &hook->probe.kp;
		all->kretprobes[all->count++] = &hook->probe;
	}
	return all;
}

/* A disabled kprobe finds its function, and leaves it alone. */
bool __init rs_hooks_available(const struct rs_hook *hooks)
{
	struct attachment *all = prepare(NULL, hooks, KPROBE_FLAG_DISABLED);
	bool found = all && !register_kprobes(all->kprobes, all->count);

	if (found)
		unregister_kprobes(all->kprobes, all->count);
	kfree(all);
	return found;
}

void *rs_hooks_attach(struct rs_recording *rec, const struct rs_hook *hooks)
{
	struct attachment *all = prepare(rec, hooks, 0);
	int err;

	if (!all)
		return ERR_PTR(-ENOMEM);

	err = hooks->exit ? register_kretprobes(all->kretprobes, all->count) :
			    register_kprobes(all->kprobes, all->count);
	if (!err)
		return all;
	kfree(all);
	return ERR_PTR(err);
}

static void count_missed(struct hook *hook)
{
	unsigned long missed = hook->probe.nmissed + hook->probe.kp.nmissed;
	struct rs_ring *ring;

	for (; missed; missed--) {
		ring = rs_ring_enter(hook->rec->buffer.rings, hook->what->follows_memory ?
				     RINGSIDE_RING_SPACES : RINGSIDE_RING_DETAIL);
		rs_ring_drop(ring);
		rs_ring_leave(ring);
		cond_resched();
	}
}

void rs_hooks_detach(void *attachment)
{
	struct attachment *all = attachment;
	int i;

	if (all->hooks->what->exit)
		unregister_kretprobes(all->kretprobes, all->count);
	else
		unregister_kprobes(all->kprobes, all->count);

	for (i = 0; i < all->count; i++)
		count_missed(&all->hooks[i]);
}
