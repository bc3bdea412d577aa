/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of JIT-compiled functions, which a process lists in /tmp/perf-PID.map. */
#ifndef TABLES_STACKS_JIT_H
#define TABLES_STACKS_JIT_H

#include "capture/control.h"
#include "tables/fetch/fetcher.h"

struct jit;

/* @fetcher is borrowed. */
struct jit *jit_new(struct fetcher *fetcher);
void jit_free(struct jit *jit);

/* Reads what @owner has added to its list, unless that was done at @now. */
void jit_refresh(struct jit *jit, const struct ringside_space *owner,
		 const struct clocks *now);
/* NULL, or a name that holds until the next refresh. */
const char *jit_find(const struct jit *jit, uint64_t address, uint64_t *start);

#endif
