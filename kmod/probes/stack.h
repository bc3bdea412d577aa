/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a profile's samples: the running task's kernel frames and user stack. */
#ifndef _RINGSIDE_PROBES_STACK_H
#define _RINGSIDE_PROBES_STACK_H

#include "probe.h"
#include "uapi/profile.h"

/* Room to unwind in, off the stack. A CPU has one for each level of interrupt. */
struct rs_scratch {
	bool busy;
	unsigned long frames[RINGSIDE_FRAMES_MAX];
};

/**
 * struct rs_sample - what a probe passes to rs_stack_write(), which adds the stacks
 * @type: of the record
 * @in_user: the task was interrupted in user mode, and has no kernel frames
 * @kernel_only: its user stack is not wanted
 * @is_reader: nor is this one's, as naming it would make more work to sample
 * @from: the kernel's stack starts at the first frame in [@from, @from + @range)
 * @range: 0 for no kernel frames
 * @weight: as in struct ringside_sample, like the rest
 * @address: of an allocation
 * @size: of an allocation
 * @waker: of a wait
 */
struct rs_sample {
	u8 type;
	bool in_user;
	bool kernel_only;
	bool is_reader;
	unsigned long from;
	unsigned long range;
	u64 weight;
	u64 address;
	u64 size;
	u32 waker;
};

/*
 * These two enter the stacks ring themselves. The heap probes call them while
 * still inside the spaces ring, where they write their frees.
 */
void rs_stack_write(struct rs_tracer *tr, const struct rs_sample *sample);
/* Counts a sample that could not be taken. */
void rs_stack_drop(struct rs_tracer *tr);
/*
 * Ends a sampled allocation. @ring is the spaces ring: if stacks could crowd this
 * record out, the allocation would look like a leak.
 */
void rs_stack_release(struct rs_ring *ring, u8 type, u64 address, u64 size);

#endif
