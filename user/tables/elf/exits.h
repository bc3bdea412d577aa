/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the instructions by which a function is left, with Capstone. */
#ifndef TABLES_ELF_EXITS_H
#define TABLES_ELF_EXITS_H

#include "tables/elf/functions.h"

/* For the function that begins at @address, and those that it ends by jumping to. */
void exits_find(Elf *elf, const struct functions *functions, uint64_t address,
		struct elf_exits *exits);

#endif
