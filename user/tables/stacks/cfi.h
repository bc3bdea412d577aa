/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens the unwind rules of a file that anyone may have written. */
#ifndef TABLES_STACKS_CFI_H
#define TABLES_STACKS_CFI_H

#include <elfutils/libdw.h>

/* Larger tables are not read. */
#define CFI_SIZE_MAX (256U << 20)

/* As dwarf_getcfi_elf(), but NULL if to follow them could take much memory. */
Dwarf_CFI *cfi_open(Elf *elf);

#endif
