// SPDX-License-Identifier: GPL-2.0-only
/* Hooks are kprobes. A list of them is attached wholly or not at all. */

#include <linux/kprobes.h>
#include <linux/slab.h>

#include "compat/tracing.h"
#include "hooks.h"

#define RS_MAX_HOOKS	8
/* How many tasks may be inside a function at once, each owed an exit. */
#define RS_MAX_INSIDE	1024

struct hook {
	struct kretprobe probe;		/* without an exit, only its kprobe */
	const struct rs_hook *what;
	struct rs_tracer *tr;
	unsigned long counted;		/* of the calls that it has missed */
};

/* The kernel takes arrays of pointers, and waits once for a whole array. */
struct rs_hook_set {
	int count;
	struct hook hooks[RS_MAX_HOOKS];
	struct kprobe *kprobes[RS_MAX_HOOKS];
	struct kretprobe *kretprobes[RS_MAX_HOOKS];
};

static bool call_entry(struct hook *hook, struct pt_regs *regs)
{
	struct rs_ring *ring = rs_ring_enter(hook->tr->rings, hook->what->kind);
	bool wants_exit = rs_ring_admits(ring) && hook->what->entry(hook->tr, ring, regs);

	rs_ring_leave(ring);
	return wants_exit;
}

static int on_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	call_entry(container_of(kprobe, struct hook, probe.kp), regs);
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

	return !hook || !call_entry(hook, regs);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct hook *hook = hook_of(instance);
	struct rs_ring *ring;

	if (!hook)
		return 0;

	ring = rs_ring_enter(hook->tr->rings, hook->what->kind);
	if (rs_ring_admits(ring))
		hook->what->exit(hook->tr, ring, regs_return_value(regs));
	rs_ring_leave(ring);
	return 0;
}

static struct rs_hook_set *prepare(struct rs_tracer *tr,
				   const struct rs_hook *what, u32 flags)
{
	struct rs_hook_set *set = kzalloc(sizeof(*set), GFP_KERNEL);

	for (; set && what->symbol && !WARN_ON(set->count == RS_MAX_HOOKS); what++) {
		struct hook *hook = &set->hooks[set->count];

		*hook = (struct hook){
			.probe.kp.symbol_name = what->symbol,
			.probe.kp.flags = flags,
			.probe.kp.pre_handler = on_call,
			.probe.entry_handler = on_entry,
			.probe.handler = on_return,
			.probe.maxactive = RS_MAX_INSIDE,
			.what = what,
			.tr = tr,
		};
		set->kprobes[set->count] = &hook->probe.kp;
		set->kretprobes[set->count++] = &hook->probe;
	}
	return set;
}

/* A disabled kprobe finds its function, and leaves it alone. */
bool __init rs_hooks_available(const struct rs_hook *hooks)
{
	struct rs_hook_set *set = prepare(NULL, hooks, KPROBE_FLAG_DISABLED);
	bool found = set && !register_kprobes(set->kprobes, set->count);

	if (found)
		unregister_kprobes(set->kprobes, set->count);
	kfree(set);
	return found;
}

struct rs_hook_set *rs_hooks_attach(struct rs_tracer *tr, const struct rs_hook *hooks)
{
	struct rs_hook_set *set = prepare(tr, hooks, 0);
	int err;

	if (!set)
		return ERR_PTR(-ENOMEM);

	err = hooks->exit ? register_kretprobes(set->kretprobes, set->count) :
			    register_kprobes(set->kprobes, set->count);
	if (!err)
		return set;
	kfree(set);
	return ERR_PTR(err);
}

void rs_hooks_detach(struct rs_hook_set *set)
{
	if (set->hooks->what->exit)
		unregister_kretprobes(set->kretprobes, set->count);
	else
		unregister_kprobes(set->kprobes, set->count);
}

void rs_hooks_count_missed(struct rs_hook_set *set)
{
	struct rs_ring *ring;
	unsigned long missed;
	struct hook *hook;

	for (hook = set->hooks; hook < set->hooks + set->count; hook++) {
		missed = READ_ONCE(hook->probe.nmissed) + READ_ONCE(hook->probe.kp.nmissed);
		missed -= hook->counted;
		if (!missed)
			continue;

		hook->counted += missed;
		ring = rs_ring_enter(hook->tr->rings, hook->what->kind);
		rs_ring_drop(ring, missed);
		rs_ring_leave(ring);
	}
}
