/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the function at an address in an ELF file's symbols, and demangles its name. */
#ifndef TABLES_ELF_FUNCTIONS_H
#define TABLES_ELF_FUNCTIONS_H

#include <libelf.h>

#include "tables/elf/protocol.h"

struct functions;

/* Its first section of @type, or NULL. */
Elf_Scn *functions_table(Elf *elf, uint32_t type);
/* From its section of @type, or NULL if it has none. @elf is not kept. */
struct functions *functions_read(Elf *elf, uint32_t type);
void functions_free(struct functions *functions);

/* Sets the name in @lookup, and its range to where that name holds. */
void functions_find(const struct functions *functions, uint64_t address,
		    struct elf_lookup *lookup);

#endif
