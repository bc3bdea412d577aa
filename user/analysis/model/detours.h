/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Time in which a thread held a CPU but did not run its own code. A thread's
 * detours are a strip. Only where a span of it overlaps a run does it count.
 *
 * Reclaim is exact if the trace has its events, and so are interrupts with @irq. The
 * rest comes from samples, each laid over as much of its thread's running time as it
 * stands for. That is at most the model's detour_step, about a tick, except for a long
 * interrupt or a long pause by the hypervisor; the step is 0 if there is no sample. So
 * a sum of n steps is good to about the root of n, and one of a few steps says little.
 * A thread that ran for less than a step in all cannot hold a whole sample.
 */
#ifndef ANALYSIS_MODEL_DETOURS_H
#define ANALYSIS_MODEL_DETOURS_H

#include <stdint.h>

enum detour {
	DETOUR_NONE,
	DETOUR_CALL,  /* with the name of the system call */
	DETOUR_FAULT, /* page faults */
	DETOUR_RECLAIM, /* with the cgroup whose limit caused it; 0 for the machine */
	DETOUR_SWAP,	   /* faults that bring back what reclaim took */
	DETOUR_INTERRUPT,  /* with its name; hard or soft */
	DETOUR_HYPERVISOR, /* the host ran something else on this virtual CPU */
};

#define DETOUR_BITS 3
/* The name in a DETOUR_RECLAIM where the trace does not say whose limit it was. */
#define UNKNOWN_CGROUP "(unknown)"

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
