/* SPDX-License-Identifier: GPL-2.0-only */
/* What a thread is doing, and how that is packed into the data of a strip's row. */
#ifndef ANALYSIS_MODEL_STATES_H
#define ANALYSIS_MODEL_STATES_H

#include <stdbool.h>
#include <stdint.h>

enum thread_state {
	STATE_NONE,
	STATE_UNKNOWN, /* see coverage.h; with 1 if it cuts the state before it */
	STATE_RUNNING,	 /* with the number of its CPU */
	STATE_RUNNABLE,	 /* with the id of its waker, or 0, or WOKEN_BY_IRQ */
	STATE_PREEMPTED, /* with the CPU that it left */

	/* From here to STATE_OTHER, each has the id of its wait, or 0. */
	STATE_SLEEPING,
	STATE_BLOCKED,
	STATE_BLOCKED_IO,
	STATE_BLOCKED_NO_IO,
	STATE_KILLABLE,
	STATE_KILLABLE_IO,
	STATE_KILLABLE_NO_IO,
	STATE_STOPPED,
	STATE_TRACED,
	STATE_TRACED_KILLABLE,
	STATE_PARKED,
	STATE_IDLE,
	STATE_OTHER, /* bits that we have no name for */
	STATE_DEAD,
	STATE_ZOMBIE,
};

#define STATE_BITS 5
#define STATE_MASK ((1U << STATE_BITS) - 1)
#define WOKEN_BY_IRQ (UINT32_MAX >> STATE_BITS)

static inline uint32_t state_data(enum thread_state state, uint32_t detail)
{
	return (detail <= WOKEN_BY_IRQ ? detail << STATE_BITS : 0) | state;
}

static inline enum thread_state state_in(uint32_t data)
{
	return data & STATE_MASK;
}

static inline uint32_t state_detail(uint32_t data)
{
	return data >> STATE_BITS;
}

static inline bool state_wants_cpu(enum thread_state state)
{
	return state == STATE_RUNNABLE || state == STATE_PREEMPTED;
}

static inline bool state_is_blocked(enum thread_state state)
{
	return state >= STATE_BLOCKED && state <= STATE_KILLABLE_NO_IO;
}

static inline bool state_is_waiting(enum thread_state state)
{
	return state >= STATE_SLEEPING && state <= STATE_OTHER;
}

static inline bool state_is_io(enum thread_state state)
{
	return state == STATE_BLOCKED_IO || state == STATE_KILLABLE_IO;
}

/* The bits of a switch changed their meaning in Linux 4.14. */
bool states_are_old(const char *release);
enum thread_state state_of_switch(uint32_t bits, bool old);
/* Such as "R+" or "D-IO". */
const char *state_code(enum thread_state state);

#endif
