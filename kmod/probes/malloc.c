// SPDX-License-Identifier: GPL-2.0-only
/* What programs report on their heaps. uapi/profile.h describes the call. */

#include "probes/stack.h"

static bool on_prctl(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	unsigned long what = regs_get_kernel_argument(regs, 1);
	struct rs_sample sample = {
		.type = what & U8_MAX,
		.address = regs_get_kernel_argument(regs, 2),
		.size = regs_get_kernel_argument(regs, 3),
		.weight = regs_get_kernel_argument(regs, 4),
	};

	if ((int)regs_get_kernel_argument(regs, 0) != RINGSIDE_HEAP_CALL ||
	    what >> 8 != tr->config.profile.heap_tag)
		return true;

	switch (sample.type) {
	case RINGSIDE_REC_SAMPLE_MALLOC:
	case RINGSIDE_REC_SAMPLE_MMAP:
		if (!rs_skips_current(tr))
			rs_stack_write(tr, &sample);
		break;
	case RINGSIDE_REC_RELEASE_MALLOC:
	case RINGSIDE_REC_RELEASE_MMAP:
		rs_stack_release(ring, sample.type, sample.address, sample.size);
		break;
	default:
		rs_stack_drop(tr);
	}
	return true;
}

static const struct rs_hook hooks[] = {
	{ "security_task_prctl", RINGSIDE_RING_SPACES, on_prctl },
	{}
};

RS_DEFINE_SOURCES(malloc, { .hooks = hooks });
