/* SPDX-License-Identifier: GPL-2.0-only */
/* Where this machine has each argument of a call, and what the module is to copy for it. */
#ifndef SOURCES_CALLS_LAYOUT_H
#define SOURCES_CALLS_LAYOUT_H

#include "calls/table.h"
#include "uapi/calls.h"

struct layout {
	const char *name;
	const struct call *call;
	bool is_32_bit;
	uint8_t time_size; /* of a struct timespec */
	/* By argument: the first of its registers. */
	uint8_t registers[CALL_ARGUMENTS_MAX];
};

/* For any id of uapi/calls.h. The result is never freed. */
const struct layout *layout_of(unsigned int id);

static inline size_t layout_word_size(const struct layout *layout)
{
	return layout->is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* Of struct ringside_call_plan, for every call that has something to copy. */
GArray *layout_plans(void);

#endif
