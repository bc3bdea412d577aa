/* SPDX-License-Identifier: GPL-2.0-only */
/* Compiles what libdw finds in a file's .eh_frame into flat unwind rules. */
#ifndef TABLES_ELF_EH_FRAME_H
#define TABLES_ELF_EH_FRAME_H

#include <elfutils/libdw.h>

#include "tables/elf/protocol.h"

/* Sets the rules of @lookup, and shrinks its range to where they hold. */
void eh_frame_find(Dwarf_CFI *cfi, uint64_t address, struct elf_lookup *lookup);

#endif
