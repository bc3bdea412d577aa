/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The way from a frame to its caller's. libdw works it out from a file's call
 * frame information, which is slow, so its answer is kept as a short program.
 */
#ifndef TABLES_STACKS_RULES_H
#define TABLES_STACKS_RULES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "uapi/profile.h"

/* A thread, as far as a sample has it. Registers go by DWARF's numbers. */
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
	STEP_INTERRUPTED, /* to code that a signal stopped, and made no call */
	STEP_OUTERMOST,
	STEP_BEYOND, /* it needs memory that was not copied */
	STEP_UNKNOWN
};

struct rules;

/* For g_free(); or NULL if @cfi says nothing of @address that can be used. */
struct rules *rules_new(Dwarf_CFI *cfi, uint64_t address);

/* Both leave the caller's registers in @machine, if they get that far. */
enum step rules_follow(const struct rules *rules, struct machine *machine);
enum step follow_frame_pointer(struct machine *machine);

#endif
