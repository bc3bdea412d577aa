/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An excerpt is a sparse file in memory that has parts of another file, at their
 * own offsets. Unlike the original, it cannot stall, change or go away.
 */
#ifndef TABLES_ELF_EXCERPT_H
#define TABLES_ELF_EXCERPT_H

#include <stdbool.h>

#include "tables/elf/protocol.h"

/* Both return a new descriptor, or -1. */
int excerpt_range(int fd, uint64_t start, uint64_t end);
/* Copies the parts up to @last, which the parser finds, and fills in @info. */
int excerpt_elf(int fd, enum elf_part last, struct elf_info *info);

/* Whether that file has lines, and they are not too large to copy. */
bool excerpt_takes_lines(const struct elf_info *info);

#endif
