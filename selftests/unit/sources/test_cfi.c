// SPDX-License-Identifier: GPL-2.0-only
/* Unwind rules that would have libdw take gigabytes, by each way to them. */

#include <dlfcn.h>
#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

#include "support.h"

#include "tables/stacks/cfi.h"
#include "tables/fetch/locate.h"

#define NAMES "\0.eh_frame_hdr\0.eh_frame"
#define CODE 0x10000

struct file {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Shdr sections[4];
	char names[32];
	struct {
		uint8_t form[4];
		int32_t frames, count, start, entry;
	} index;
	struct {
		uint32_t length, id;
		uint8_t form[9], program[15];
	} cie;
	uint32_t gap[2]; /* ends the chain, so that only the index leads on */
	struct {
		uint32_t length, cie;
		int32_t start, size;
		uint8_t data_size, program[511];
	} fde;
};

#define AT(member) ((int)offsetof(struct file, member))
#define SIZE(member) sizeof(((struct file *)0)->member)

enum way {
	BY_INDEX,
	BY_SEGMENT,
	BY_CHAIN,
	NR_WAYS
};

static Elf64_Shdr section(uint32_t name, uint32_t type, size_t at, size_t size)
{
	return (Elf64_Shdr){ .sh_name = name,
			     .sh_type = type,
			     .sh_addr = at,
			     .sh_offset = at,
			     .sh_size = size };
}

static struct file make_file(enum way way)
{
	struct file file = {
		.header = { .e_ident = ELFMAG "\2\1\1",
			    .e_type = ET_DYN,
			    .e_machine = EM_X86_64,
			    .e_version = 1,
			    .e_phoff = AT(segment),
			    .e_phentsize = SIZE(segment),
			    .e_phnum = 1 },
		.segment = { .p_type = PT_GNU_EH_FRAME,
			     .p_offset = AT(index),
			     .p_vaddr = AT(index),
			     .p_filesz = SIZE(index) },
		.names = NAMES,
		.index = { "\1\x1b\3\x3b", AT(cie) - AT(index.frames), 1,
			   CODE - AT(index), AT(fde) - AT(index) },
		.cie = { SIZE(cie) - 4, 0, "\1zR\0\1\x78\x10\1\x1b", "" },
		.fde = { SIZE(fde) - 4, AT(fde.cie) - AT(cie),
			 CODE - AT(fde.start), 1, 0, "" },
	};

	if (way == BY_SEGMENT)
		return file;
	if (way == BY_CHAIN)
		file.cie.length = AT(fde) - AT(cie.id);

	file.header.e_shoff = AT(sections);
	file.header.e_shentsize = sizeof(Elf64_Shdr);
	file.header.e_shnum = G_N_ELEMENTS(file.sections);
	file.header.e_shstrndx = 1;
	file.sections[1] = section(0, SHT_STRTAB, AT(names), SIZE(names));
	file.sections[2] =
		section(way == BY_INDEX, SHT_PROGBITS, AT(index), SIZE(index));
	file.sections[3] =
		section(15, SHT_PROGBITS, AT(cie), sizeof(file) - AT(cie));
	return file;
}

/* If it is, libdw must find the rules where they were checked. */
static bool is_opened(struct file *file)
{
	Elf *elf = elf_memory((char *)file, sizeof(*file));
	Dwarf_CFI *cfi = cfi_open(elf);
	g_autofree Dwarf_Frame *frame = NULL;

	if (cfi)
		assert_int_equal(dwarf_cfi_addrframe(cfi, CODE, &frame), 0);
	dwarf_cfi_end(cfi);
	elf_end(elf);
	return frame;
}

static void check_program(const char *program, bool is_modest)
{
	for (enum way way = 0; way < NR_WAYS; way++) {
		struct file file = make_file(way);

		g_strlcpy((char *)file.fde.program, program, SIZE(fde.program));
		assert_int_equal(is_opened(&file), is_modest);
		if (strlen(program) >= SIZE(cie.program))
			continue;

		file = make_file(way);
		g_strlcpy((char *)file.cie.program, program, SIZE(cie.program));
		assert_int_equal(is_opened(&file), is_modest);
	}
}

static void a_register_has_a_small_number(void **state)
{
	static const char codes[] = { DW_CFA_offset_extended,
				      DW_CFA_restore_extended,
				      DW_CFA_undefined,
				      DW_CFA_same_value,
				      DW_CFA_register,
				      DW_CFA_expression,
				      DW_CFA_offset_extended_sf,
				      DW_CFA_val_offset,
				      DW_CFA_val_offset_sf,
				      DW_CFA_val_expression,
				      DW_CFA_GNU_negative_offset_extended };

	check_program("\7\xff\1", true);
	/* The same bytes, as an expression, are no rule. */
	check_program("\x0f\5\7\xff\xff\xff\x3e", true);
	for (size_t i = 0; i < sizeof(codes); i++) {
		char program[] = "\x0c\7\x08?\xff\xff\xff\x3e";

		*strchr(program, '?') = codes[i];
		check_program(program, false);
	}
}

static void few_states_are_remembered(void **state)
{
	g_autofree char *deep = g_strnfill(500, DW_CFA_remember_state);

	check_program(deep, false);
	for (int i = 1; i < 500; i += 2)
		deep[i] = DW_CFA_restore_state;
	check_program(deep, true);
}

static void a_toolchains_own_are_opened(void **state)
{
	void *const functions[] = { cfi_open, g_free, elf_end, getpid };

	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		Dl_info library;
		Dwarf_CFI *cfi;
		Elf *elf;
		int fd;

		assert_true(dladdr(functions[i], &library));
		fd = open(library.dli_fname, O_RDONLY);
		elf = elf_open(fd);
		cfi = cfi_open(elf);
		assert_non_null(cfi);
		dwarf_cfi_end(cfi);
		elf_end(elf);
		close(fd);
	}
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_register_has_a_small_number),
		cmocka_unit_test(few_states_are_remembered),
		cmocka_unit_test(a_toolchains_own_are_opened),
	};

	elf_version(EV_CURRENT);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
