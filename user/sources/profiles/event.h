/* SPDX-License-Identifier: GPL-2.0-only */
/* What the resolver hands to the writers of profiles. */
#ifndef SOURCES_PROFILES_EVENT_H
#define SOURCES_PROFILES_EVENT_H

#include "sources/callstacks.h"

/*
 * It refers to no process or file, so a flight recorder can keep it. The fields
 * are those of struct ringside_sample and struct ringside_release.
 */
struct profile_event {
	struct ringside_sized sized;
	bool in_user;
	uint8_t in_scheduler; /* how many innermost frames are the scheduler's */
	uint32_t tgid;
	uint32_t exec_id;
	uint32_t waker;
	uint64_t weight;
	uint64_t address;
	uint64_t size;
	/* A sample's. At the end of a space it is no stack, but its late names. Or NULL. */
	struct stack *stack;
};

static inline void profile_event_clear(struct profile_event *event)
{
	g_clear_pointer(&event->stack, stack_unref);
}

#endif
