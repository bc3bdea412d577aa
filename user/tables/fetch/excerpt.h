/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An excerpt is a sparse file in memory that has parts of another at their own
 * offsets. The bridge reads it as it would the original, but never has to wait.
 */
#ifndef TABLES_FETCH_EXCERPT_H
#define TABLES_FETCH_EXCERPT_H

#include <stdint.h>

/* Both return a new descriptor, or -1. This one keeps what names and unwinds code. */
int excerpt_elf(int fd);
int excerpt_range(int fd, uint64_t start, uint64_t end);

#endif
