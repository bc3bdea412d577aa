/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names of kernel functions, from /proc/kallsyms or from the module. Modules and BPF
 * programs come and go at the same addresses, so each name holds for a time.
 */
#ifndef TABLES_SYMBOLS_H
#define TABLES_SYMBOLS_H

#include <stdbool.h>

#include "capture/namer.h"
#include "uapi/records.h"

/* For a caller that is in step with symbols_follow(). */
#define SYMBOLS_NOW (UINT64_MAX - 1)

struct symbols;

struct symbol {
	uint64_t address;
	const char *name;
	const char *module; /* NULL for the kernel's own */
};

static inline bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

/* @proc is where procfs is. If the kernel hides addresses, none resolves. */
struct symbols *symbols_new(const char *proc);
/*
 * A table that starts empty, and asks the module about each new function. That suits a
 * reader that is never far behind. NULL if the module will not tell.
 */
struct symbols *symbols_new_asking(const char *proc,
				   const struct control *control);
void symbols_free(struct symbols *symbols);

/* The scheduler's own functions; empty if unknown. */
struct range symbols_scheduler(const struct symbols *symbols);
/* The function that held @address at @time, or NULL. Valid until the table changes. */
const struct symbol *symbols_find(const struct symbols *symbols,
				  uint64_t address, uint64_t time);
/* The time from which every name has held, so that it may be cached. */
uint64_t symbols_settled(const struct symbols *symbols);

/* Call it soon, as a module's names can be read only while it is loaded. */
void symbols_follow(struct symbols *symbols, const struct ringside_code *code,
		    uint64_t time);
/* For when no record has told of modules. With @after_loss, BPF programs lose their names. */
void symbols_catch_up(struct symbols *symbols, uint64_t time, bool after_loss);
/* No address from before @time will be asked for. */
void symbols_forget(struct symbols *symbols, uint64_t time);

#endif
