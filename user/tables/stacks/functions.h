/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of an ELF file's functions. */
#ifndef TABLES_STACKS_FUNCTIONS_H
#define TABLES_STACKS_FUNCTIONS_H

#include <glib.h>
#include <libelf.h>
#include <stdint.h>

/* A longer name is cut. */
#define FUNCTION_NAME_MAX 2048

struct functions;

/* Its first section of @type, or NULL. */
Elf_Scn *functions_table(Elf *elf, uint32_t type);
/* From its section of @type, or NULL if it has none. @elf is not kept. */
struct functions *functions_read(Elf *elf, uint32_t type);
void functions_free(struct functions *functions);
/* Roughly, in memory. */
size_t functions_size(const struct functions *functions);

/* The demangled name of the one that holds @address, to be freed; or NULL. */
char *functions_find(const struct functions *functions, uint64_t address);

#endif
