/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds an address's file and line, and the functions that are inlined there, with libdw. */
#ifndef TABLES_ELF_LINES_H
#define TABLES_ELF_LINES_H

#include <elfutils/libdw.h>

#include "tables/elf/protocol.h"
#include "tables/elf/sections.h"

struct lines;

/* Whether that takes this section. */
bool lines_need(const struct section *section);

/* It reads those sections at once. NULL if there are none. */
Dwarf *lines_open(Elf *elf);

/* Borrows @dwarf. */
struct lines *lines_new(Dwarf *dwarf);
void lines_free(struct lines *lines);

/* Sets the places of @lookup, if the address has any. */
void lines_find(struct lines *lines, uint64_t address,
		struct elf_lookup *lookup);

#endif
