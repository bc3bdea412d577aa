/* SPDX-License-Identifier: GPL-2.0-only */
/* Defines call stacks in a sequence's interned data, and returns their ids. */
#ifndef SOURCES_CALLSTACKS_H
#define SOURCES_CALLSTACKS_H

#include "sources/interner.h"
#include "tables/stacks/stack.h"

/* Not for an empty stack, which importers refuse. */
uint64_t stack_intern(const struct stack *stack, struct interner *interner);
uint64_t frame_intern_location(const struct frame *frame,
			       struct interner *interner);

#endif
