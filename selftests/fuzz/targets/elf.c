// SPDX-License-Identifier: GPL-2.0-only
/* A program that is being profiled: its symbols, and its rules for unwinding. */

#include <unistd.h>

#include "../fuzz.h"
#include "tables/fetch/excerpt.h"
#include "tables/stacks/code.h"

#define CODE_SIZE 1024
#define STEP 7
#define STACK_START 0x1000

/* The file itself serves as the stack. */
static void unwind_at(struct code *code, uint64_t offset, struct proto input)
{
	const struct place *place = code_place(code, offset);
	struct machine machine = { .pc = 16,
				   .sp = 7,
				   .fp = 6,
				   .word_size = offset % 2 ? 4 : 8,
				   .stack = input.pos,
				   .stack_start = STACK_START,
				   .stack_size = proto_size(input) };

	machine.regs[machine.sp] = machine.regs[machine.fp] =
		STACK_START + offset;
	if (place->rules)
		rules_follow(place->rules, &machine);
	else
		follow_frame_pointer(&machine);
}

static void run(struct proto input, char *text)
{
	int fd = excerpt_elf(input_file(input));
	Elf *elf = fd < 0 ? NULL : elf_open(fd);
	struct code *code = NULL;

	if (elf) {
		elf_debug_link(elf);
		code = code_read(elf, NULL, "/program");
	}
	close(fd);
	if (!code)
		return;
	for (uint64_t offset = 0; offset < 2 * CODE_SIZE; offset += STEP)
		unwind_at(code, offset, input);
	code_free(code);
}

const struct target elf_target = { .name = "elf", .run = run };
