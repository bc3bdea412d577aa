/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads the table by which Go's runtime names and unwinds its own functions. Go writes
 * no .eh_frame, and a stripped program still has this. It is that of Go 1.18 and later.
 */
#ifndef TABLES_ELF_GOLANG_H
#define TABLES_ELF_GOLANG_H

#include "tables/elf/protocol.h"
#include "tables/elf/sections.h"

#define GO_TABLE ".gopclntab"

struct golang;

/* It points into @elf. NULL if there is no such table. */
struct golang *golang_read(Elf *elf);

/* For an address of Go's: sets the rules of @lookup, and its name if it has none. */
void golang_find(const struct golang *go, uint64_t address,
		 struct elf_lookup *lookup);

#endif
