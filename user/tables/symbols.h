/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of kernel functions, from /proc/kallsyms. */
#ifndef TABLES_SYMBOLS_H
#define TABLES_SYMBOLS_H

#include "base/ranges.h"

struct symbols;

struct symbol {
	uint64_t address;
	const char *name;
	const char *module; /* NULL for the kernel's own */
};

/* @proc is where procfs is. If the kernel hides addresses, none resolves. */
struct symbols *symbols_new(const char *proc);
void symbols_free(struct symbols *symbols);

/* The scheduler's own functions; empty if unknown. */
struct range symbols_scheduler(const struct symbols *symbols);

/* The function that holds @address, or NULL. Valid until the next call. */
const struct symbol *symbols_find(struct symbols *symbols, uint64_t address);
/* Checks for newly loaded modules now. */
void symbols_refresh(struct symbols *symbols);
/* Checks for them at the next lookup of an address outside the core kernel. */
void symbols_expire(struct symbols *symbols);

#endif
