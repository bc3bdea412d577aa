/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the function at an address in an ELF file's symbols, and demangles its name. */
#ifndef TABLES_ELF_FUNCTIONS_H
#define TABLES_ELF_FUNCTIONS_H

#include <libelf.h>
#include <stdbool.h>
#include <string.h>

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

/* The symbol whose code has @address, or NULL. Sets @range to that code. */
const char *functions_symbol(const struct functions *functions,
			     uint64_t address, struct range *range);

/* The next from @from on whose symbol or demangled name matches the glob. */
void functions_match(const struct functions *functions, const char *glob,
		     uint64_t from, struct elf_match *match);

/* As a person would write it: demangled, and without its version. */
void symbol_present(const char *symbol, char shown[FUNCTION_NAME_MAX + 1]);

/* Whether it is code that the compiler has moved out of a function, as seldom run. */
static inline bool symbol_is_cold(const char *symbol)
{
	return strstr(symbol, ".cold");
}

#endif
