/* SPDX-License-Identifier: GPL-2.0-only */
/* Steps from a frame to its caller's, by unwind rules or by the frame pointer. */
#ifndef TABLES_STACKS_RULES_H
#define TABLES_STACKS_RULES_H

#include <stdbool.h>

#include "tables/elf/protocol.h"

/* A sampled thread's registers, by DWARF's numbers, and its copied stack. */
struct machine {
	uint64_t regs[RINGSIDE_REGS_MAX];
	unsigned int pc; /* these three are registers' numbers */
	unsigned int sp;
	unsigned int fp;
	unsigned int word_size;

	const uint8_t *stack;
	uint64_t stack_start;
	uint64_t stack_size;
};

enum step {
	STEP_CALLER,
	STEP_INTERRUPTED, /* to interrupted code: pc is no return address */
	STEP_OUTERMOST,
	STEP_BEYOND,	/* it needs memory that was not copied */
	STEP_ELSEWHERE, /* the caller is on another stack */
	STEP_UNKNOWN
};

/* Both leave the caller's registers in @machine, if they get that far. */
enum step rules_follow(const struct rules *rules, struct machine *machine);
enum step follow_frame_pointer(struct machine *machine);

/* For the few instructions through which Python calls each of its functions for perf. */
enum step follow_trampoline(struct machine *machine, bool is_at_start);

#endif
