// SPDX-License-Identifier: GPL-2.0-only
/* Finds the function that is about to block, on a kernel that unwinds by ORC. */

#include <linux/hash.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "probes/caller.h"

/*
 * ORC searches a table for every frame, but tasks block in the same few places.
 * So this remembers how far each return address lies from the next, in one word
 * that is whole whoever races with its writer.
 */
union frame {
	u64 word;
	struct {
		s32 ip;		/* all text is in the top 2 GiB */
		u32 size;	/* 0 if it has only been seen last */
	};
};

/* Of a frame that has been seen with two sizes. It leads off the stack. */
#define RS_VARIES	U32_MAX

#define RS_FRAMES_BITS	9

static u64 frames[1 << RS_FRAMES_BITS][2] __read_mostly;

static u64 *slots_of(unsigned long ip)
{
	return frames[hash_32(ip, RS_FRAMES_BITS)];
}

static bool recall(unsigned long ip, union frame *frame)
{
	const u64 *slots = slots_of(ip);

	frame->word = READ_ONCE(slots[0]);
	if (frame->ip != (long)ip)
		frame->word = READ_ONCE(slots[1]);
	return frame->ip == (long)ip;
}

static void learn(unsigned long ip, u32 size)
{
	union frame known, first, new = { .ip = ip, .size = size };
	u64 *slots = slots_of(ip);

	if (recall(ip, &known)) {
		if (!size || known.size == size || known.size == RS_VARIES)
			return;
		if (known.size)
			new.size = RS_VARIES;
	}

	first.word = READ_ONCE(slots[0]);
	WRITE_ONCE(slots[first.word && first.ip != new.ip], new.word);
}

static noinline unsigned long unwind(struct rs_search search)
{
	struct unwind_state state;
	unsigned long ip, sp;
	int i;

	unwind_start(&state, current, NULL, NULL);
	for (i = 0; i < RS_MAX_FRAMES && !unwind_done(&state); i++) {
		ip = unwind_get_return_address(&state);
		sp = state.sp;
		if (rs_is_caller(&search, ip)) {
			learn(ip, 0);
			return ip;
		}

		if (unwind_next_frame(&state) && !state.regs)
			learn(ip, state.sp - sp);
	}
	return 0;
}

/* The unwinder sees through other tracers' trampolines, so those are never known. */
noinline unsigned long rs_blocking_caller(unsigned long start, unsigned long end)
{
	void *slot = __builtin_frame_address(0) + sizeof(long);
	void *top = task_pt_regs(current);
	struct rs_search search = { start, end };
	union frame frame;
	unsigned long ip;

	for (; slot < top; slot += frame.size) {
		ip = READ_ONCE_NOCHECK(*(unsigned long *)slot);
		if (!recall(ip, &frame))
			break;
		if (rs_is_caller(&search, ip))
			return ip;
		if (!frame.size)
			break;
	}
	return unwind((struct rs_search){ start, end });
}
