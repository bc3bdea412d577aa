// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program's function is probed at its entry and at each instruction that leaves it. A
 * return probe would replace the return address, and so break exceptions and coroutines.
 */

#include "probes/hits.h"
#include "uapi/calls.h"

static bool is_selected(struct rs_tracer *tr)
{
	return !rs_skips_current(tr) && !rs_is_reader(tr, current);
}

/* Returns whether the filters let it through. They are not asked again for a return. */
static bool write_hit(const struct rs_site *site, u8 type, unsigned long sp)
{
	struct rs_ring *ring = rs_ring_enter(site->tr->rings, RINGSIDE_RING_CALLS);
	bool is_wanted = type == RINGSIDE_REC_RETURN || is_selected(site->tr);
	struct ringside_hit *record = NULL;

	if (is_wanted && rs_ring_admits(ring))
		record = rs_ring_reserve_sized(ring, type, sizeof(*record));
	if (record) {
		record->probe = site->id;
		record->sp = sp;
	}
	rs_ring_leave(ring);
	return is_wanted;
}

RS_UPROBE_HANDLER(rs_hit_instruction)
{
	write_hit(container_of(consumer, struct rs_site, uprobe.consumer), RINGSIDE_REC_HIT,
		  user_stack_pointer(regs));
	return 0;
}

/* NULL once the probe is being detached. */
static struct rs_site *site_of(struct kretprobe_instance *instance)
{
	BUILD_BUG_ON(offsetof(struct rs_site, kretprobe));
	return (struct rs_site *)get_kretprobe(instance);
}

int rs_hit_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	unsigned long *sp = (void *)instance->data;
	struct rs_site *site = site_of(instance);

	*sp = kernel_stack_pointer(regs);
	return !site || !write_hit(site, RINGSIDE_REC_HIT, *sp);
}

int rs_hit_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	unsigned long *sp = (void *)instance->data;
	struct rs_site *site = site_of(instance);

	if (site)
		write_hit(site, RINGSIDE_REC_RETURN, *sp);
	return 0;
}

/* Its sites are added one by one. The event only says that there will be some. */
RS_DEFINE_SOURCES(functions, {});
