/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds a named call stack from a sample's addresses, registers and copied stack. */
#ifndef TABLES_STACKS_UNWINDER_H
#define TABLES_STACKS_UNWINDER_H

#include "tables/stacks/spaces.h"
#include "tables/symbols.h"

struct unwinder;

/* All is borrowed. Without @symbols, stacks have no kernel frames. */
struct unwinder *unwinder_new(struct fetcher *fetcher, struct symbols *symbols,
			      const struct clocks *now);
void unwinder_free(struct unwinder *unwinder);

/* The kernel's symbols have changed. */
void unwinder_refresh(struct unwinder *unwinder);

/* @space is NULL if it is not known. @copy is @size bytes of the user stack. */
struct stack *unwind(struct unwinder *unwinder,
		     const struct ringside_sample *sample, struct space *space,
		     const uint8_t *copy, size_t size);

/*
 * As @space ends: those of its frames that had no name and have one now, as some runtimes
 * list their code only at their exit. NULL if there are none.
 */
struct stack *unwinder_name_late(struct unwinder *unwinder,
				 struct space *space);

#endif
