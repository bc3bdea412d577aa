/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Time in which a thread held a CPU but did not run its own code. A thread's
 * detours are a strip. Only where a span of it overlaps a run does it count.
 */
#ifndef ANALYSIS_MODEL_DETOURS_H
#define ANALYSIS_MODEL_DETOURS_H

#include <stdint.h>

enum detour {
	DETOUR_NONE,
	DETOUR_CALL,	   /* with the name of the system call */
	DETOUR_FAULT,	   /* page faults */
	DETOUR_RECLAIM,	   /* with the cgroup whose limit caused it, or 0 */
	DETOUR_SWAP,	   /* faults that bring back what reclaim took */
	DETOUR_INTERRUPT,  /* with its name; hard or soft */
	DETOUR_HYPERVISOR, /* the host ran something else on this virtual CPU */
};

#define DETOUR_BITS 3

static inline uint32_t detour_data(enum detour detour, uint32_t name)
{
	return name << DETOUR_BITS | detour;
}

static inline enum detour detour_in(uint32_t data)
{
	return data & ((1U << DETOUR_BITS) - 1);
}

static inline uint32_t detour_name(uint32_t data)
{
	return data >> DETOUR_BITS;
}

#endif
