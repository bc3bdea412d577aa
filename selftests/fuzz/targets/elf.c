// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program that is being profiled: its symbols, and its rules for unwinding. The
 * parser runs in this process, and in a second pass its replies are the input's bytes.
 */

#include <unistd.h>

#include "../fuzz.h"
#include "base/message.h"
#include "tables/elf/excerpt.h"
#include "tables/elf/parser.h"
#include "tables/elf/reader.h"
#include "tables/stacks/rules.h"

#define CODE_SIZE 1024
#define STEP 7
#define STACK_START 0x1000

static bool running;
static struct proto lies;
static union parse_reply answer;

MOCK(message_send);
MOCK(message_wait);
MOCK(message_receive);

bool __wrap_message_send(int socket, const void *message, size_t size, int fd)
{
	const struct parse_request *request = message;

	if (!running)
		return __real_message_send(socket, message, size, fd);
	/* After a lie, a file can be loaded twice. */
	if (!lies.pos || request->operation == PARSE_LOOK_UP)
		reader_answer(request, fd, &answer);
	return true;
}

bool __wrap_message_wait(int socket, int timeout_ms)
{
	return running || __real_message_wait(socket, timeout_ms);
}

bool __wrap_message_receive(int socket, void *message, size_t size, int *fd)
{
	if (!running)
		return __real_message_receive(socket, message, size, fd);
	memcpy(message, &answer, size);
	if (lies.pos < lies.end) {
		memcpy(message, lies.pos, MIN(size, proto_size(lies)));
		lies.pos++;
	}
	return true;
}

/* The file itself serves as the stack. */
static void unwind_at(struct elf_file *file, uint64_t offset,
		      struct proto input)
{
	struct elf_lookup lookup;
	struct machine machine = { .pc = 16,
				   .sp = 7,
				   .fp = 6,
				   .word_size = offset % 2 ? 4 : 8,
				   .stack = input.pos,
				   .stack_start = STACK_START,
				   .stack_size = proto_size(input) };

	machine.regs[machine.sp] = machine.regs[machine.fp] =
		STACK_START + offset;
	parser_look_up(file, offset, &lookup);
	require(strlen(lookup.function) <= FUNCTION_NAME_MAX);
	if (lookup.rules.count)
		rules_follow(&lookup.rules, &machine);
	else
		follow_frame_pointer(&machine);
}

static void unwind_all(struct elf_file *file, struct proto input)
{
	for (uint64_t offset = 0; offset < 2 * CODE_SIZE; offset += STEP)
		unwind_at(file, offset, input);
}

static void run(struct proto input, char *text)
{
	struct elf_file file = NO_ELF_FILE;
	struct elf_info info;

	running = true;
	file.fd = excerpt_elf(input_file(input), PART_TABLES, &info);
	if (file.fd >= 0) {
		unwind_all(&file, input);
		lies = input;
		unwind_all(&file, input);
		if (parser_describe(file.fd, &info))
			require(info.nr_segments <= SEGMENTS_MAX &&
				strlen(info.debug_link) <= NAME_MAX);
		lies = (struct proto){};
		parser_forget(&file);
	}
	running = false;
}

const struct target elf_target = { .name = "elf", .run = run };
