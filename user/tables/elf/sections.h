/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds an ELF file's sections by name, and its bytes by their address. */
#ifndef TABLES_ELF_SECTIONS_H
#define TABLES_ELF_SECTIONS_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* A section, while all of them are being visited. */
struct section {
	Elf_Scn *scn;
	GElf_Shdr header;
	const char *name;
};

bool section_next(Elf *elf, struct section *section);

#define for_each_section(each, elf) \
	for (struct section each = {}; section_next(elf, &(each));)

/* The first whose name ends in @name, and that has contents. Otherwise its @scn is NULL. */
struct section section_find(Elf *elf, const char *name);

/* Where the file has the @size bytes at @address; 0 if it does not. */
uint64_t offset_of_address(Elf *elf, uint64_t address, uint64_t size);

#endif
