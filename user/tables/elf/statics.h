/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the static probes that <sys/sdt.h> has noted in a file. */
#ifndef TABLES_ELF_STATICS_H
#define TABLES_ELF_STATICS_H

#include "tables/elf/protocol.h"
#include "tables/elf/sections.h"

/* The next from @from on. The glob is for its name, or for "provider:name". */
void statics_match(Elf *elf, const char *glob, uint64_t from,
		   struct elf_match *match);

#endif
