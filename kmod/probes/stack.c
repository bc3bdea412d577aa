// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples of the running task. Its kernel stack is unwound here. Its user stack
 * is copied for the reader to unwind, in pieces, since it can outgrow a block.
 */

#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/stacktrace.h>

#include "compat/user_stack.h"
#include "probes/stack.h"

/* Less than this at the end of a block is not worth a piece. */
#define RS_PIECE_MIN	256
/* An address further above the stack pointer says nothing about that stack. */
#define RS_STACK_REACH	SZ_8M

struct user_stack {
	struct pt_regs *regs;	/* or NULL */
	unsigned int nr_regs;
	unsigned long start;
	unsigned long size;
	bool has_top;		/* so a page that is missing is not its end */
	bool cut;
};

static void find_user_stack(struct user_stack *stack, unsigned long limit)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long size;

	/* An exec changes the memory long before the registers. */
	if (!limit || !current->mm || current->flags & (PF_KTHREAD | PF_EXITING) ||
	    current->in_execve || !user_mode(regs) || !instruction_pointer(regs) ||
	    !rs_user_nr_regs(regs))
		return;

	stack->regs = regs;
	stack->nr_regs = rs_user_nr_regs(regs);
	stack->start = user_stack_pointer(regs) - RINGSIDE_RED_ZONE;

	/* A thread's stack ends at its TLS, as the first one's does at argc. */
	size = min(current->mm->start_stack - stack->start,
		   rs_user_tls() - stack->start);
	stack->has_top = size < RS_STACK_REACH;
	stack->cut = size > limit;
	stack->size = min(size, limit);
}

/* Leaves in @stack how much of it was copied. */
static void copy_user_stack(struct rs_ring *ring, struct user_stack *stack, u8 level)
{
	struct ringside_stack_piece *piece;
	unsigned long done, size, room;

	for (done = 0; done < stack->size; done += size) {
		room = rs_ring_block_room(ring);
		if (room < RS_PIECE_MIN)
			room = RS_RECORD_MAX;
		size = min3(stack->size - done, room - sizeof(*piece),
			    PAGE_SIZE - offset_in_page(stack->start + done));

		piece = rs_ring_reserve_sized(ring, RINGSIDE_REC_STACK_PIECE,
					      sizeof(*piece) + size);
		if (!piece) {
			stack->cut = true;
			break;
		}
		piece->offset = done;
		piece->level = level;
		if (!rs_copy_from_user(piece->data, (void __user *)stack->start + done, size))
			continue;

		memset(piece->data, 0, size);
		if (!stack->has_top && done >= RINGSIDE_RED_ZONE)
			break;
	}
	stack->size = done;
}

/* Returns the number of frames, having moved *@frames past our own. */
static unsigned int unwind_kernel(unsigned long **frames,
				  const struct rs_sample *sample, bool *cut)
{
	unsigned int i, count;

	if (sample->in_user || !sample->range)
		return 0;

	count = stack_trace_save(*frames, RINGSIDE_FRAMES_MAX, 0);
	for (i = 0; i < count; i++) {
		if ((*frames)[i] - sample->from < sample->range) {
			*cut = count == RINGSIDE_FRAMES_MAX;
			*frames += i;
			return count - i;
		}
	}

	*cut = true;
	**frames = sample->from;
	return sample->range == 1;
}

static void write_sample(struct rs_ring *ring, const struct rs_sample *sample,
			 const struct user_stack *stack, unsigned long *frames,
			 u8 level)
{
	struct ringside_sample *record;
	unsigned int i, count;
	bool cut = false;

	count = unwind_kernel(&frames, sample, &cut);
	record = rs_ring_reserve_sized(ring, sample->type,
				       struct_size(record, words, count + stack->nr_regs));
	if (!record)
		return;

	record->tgid = current->tgid;
	record->exec_id = current->self_exec_id;
	record->weight = sample->weight;
	record->address = sample->address;
	record->size = sample->size;
	record->waker = sample->waker;
	record->stack_size = stack->size;
	record->level = level;
	record->flags = (sample->in_user ? RINGSIDE_SAMPLE_IN_USER : 0) |
			(sample->is_reader ? RINGSIDE_SAMPLE_READER : 0) |
			(cut ? RINGSIDE_SAMPLE_KERNEL_CUT : 0) |
			(stack->cut ? RINGSIDE_SAMPLE_USER_CUT : 0);
	if (stack->regs && rs_user_is_32_bit(stack->regs))
		record->flags |= RINGSIDE_SAMPLE_32_BIT;
	record->nr_frames = count;
	record->nr_regs = stack->nr_regs;

	for (i = 0; i < count; i++)
		record->words[i] = frames[i];
	for (i = 0; i < stack->nr_regs; i++)
		record->words[count + i] = rs_user_reg(stack->regs, i);
}

void rs_stack_write(struct rs_tracer *tr, const struct rs_sample *sample)
{
	u8 level = interrupt_context_level();
	struct rs_scratch *scratch = NULL;
	struct user_stack stack = {};
	struct rs_ring *ring;
	unsigned long flags;

	if (!sample->kernel_only && !sample->is_reader)
		find_user_stack(&stack, tr->config.profile.stack_size);

	/* An interrupt's sample would wait for ours, and its release overtake it. */
	local_irq_save(flags);
	ring = rs_ring_enter(tr->rings, RINGSIDE_RING_STACKS);

	/* All or nothing, so that a sample counts as one loss. */
	if (rs_ring_has_room(ring, stack.size + stack.size / 8 + RINGSIDE_BLOCK_SIZE))
		scratch = &tr->scratch[smp_processor_id() * RINGSIDE_NR_LEVELS + level];

	if (scratch && !READ_ONCE(scratch->busy)) {
		WRITE_ONCE(scratch->busy, true);
		barrier();
		copy_user_stack(ring, &stack, level);
		write_sample(ring, sample, &stack, scratch->frames, level);
		barrier();
		WRITE_ONCE(scratch->busy, false);
	} else {
		rs_ring_drop(ring, 1);
	}
	rs_ring_leave(ring);
	local_irq_restore(flags);
}

void rs_stack_drop(struct rs_tracer *tr)
{
	struct rs_ring *ring = rs_ring_enter(tr->rings, RINGSIDE_RING_STACKS);

	rs_ring_drop(ring, 1);
	rs_ring_leave(ring);
}

void rs_stack_release(struct rs_ring *ring, u8 type, u64 address, u64 size)
{
	struct ringside_release *record;

	record = rs_ring_reserve_sized(ring, type, sizeof(*record));
	if (record) {
		record->tgid = current->tgid;
		record->address = address;
		record->size = size;
	}
}
