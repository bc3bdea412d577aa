/* SPDX-License-Identifier: GPL-2.0-only */
/* Steps from a frame to its caller's, by unwind rules or by the frame pointer. */
#ifndef TABLES_STACKS_RULES_H
#define TABLES_STACKS_RULES_H

#include <stdbool.h>
#include <string.h>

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

#define PLAIN_SAVED_MAX 14

/* The rules of nearly every frame: it is at a register's offset, and has some others saved in it. */
struct plain_rules {
	int32_t offset;
	uint8_t base;
	uint8_t return_reg;
	uint8_t count;
	struct {
		int16_t offset;
		uint8_t reg;
	} saved[PLAIN_SAVED_MAX];
};

/* False if @rules are not of that sort. @sp is the stack pointer's number. */
bool rules_simplify(const struct rules *rules, unsigned int sp,
		    struct plain_rules *plain);

/* As rules_follow(), for a machine of 64 bits. */
static inline enum step rules_follow_plain(const struct plain_rules *rules,
					   struct machine *m)
{
	uint64_t cfa = m->regs[rules->base] + rules->offset;
	uint64_t frame = cfa - m->stack_start;

	m->regs[m->sp] = cfa;
	for (unsigned int i = 0; i < rules->count; i++) {
		uint64_t at = frame + rules->saved[i].offset;

		if (at >= m->stack_size ||
		    m->stack_size - at < sizeof(uint64_t))
			return STEP_BEYOND;
		memcpy(&m->regs[rules->saved[i].reg], m->stack + at,
		       sizeof(uint64_t));
	}
	m->regs[m->pc] = m->regs[rules->return_reg];
	return STEP_CALLER;
}

/* Both leave the caller's registers in @machine, if they get that far. */
enum step rules_follow(const struct rules *rules, struct machine *machine);
enum step follow_frame_pointer(struct machine *machine);

/* For the few instructions through which Python calls each of its functions for perf. */
enum step follow_trampoline(struct machine *machine, bool is_at_start);

#endif
