/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Describes the wait of a pinned task, for its waking and for the dump alike. Each step,
 * from the description to the copy, has to be within one section of RCU.
 */
#ifndef _RINGSIDE_PROBES_SLEEPER_H
#define _RINGSIDE_PROBES_SLEEPER_H

#include "probes/futex.h"

/* The last object is spare, for weighing a set's next member against those that are kept. */
struct rs_sleeper {
	struct ringside_wait wait;
	struct rs_object objects[RINGSIDE_OBJECTS_MAX + 1];
};

/* Takes the first object as the only one, if @found. */
static inline bool rs_sleeper_found(struct rs_sleeper *sleeper, bool found)
{
	sleeper->wait.nr_objects = found;
	sleeper->wait.total = found;
	return found;
}

static inline bool rs_sleeper_is_on_futex(const struct rs_sleeper *sleeper)
{
	return sleeper->wait.nr_objects && sleeper->objects->head.type == RINGSIDE_OBJECT_FUTEX;
}

/* Of its futex, as rs_futex_owner() gives it. */
static inline void rs_sleeper_set_owner(struct rs_sleeper *sleeper, u32 owner)
{
	sleeper->wait.owner = owner & ~RS_OWNS_MUTEX;
	if (owner & RS_OWNS_MUTEX)
		sleeper->objects->head.flags |= RINGSIDE_OBJECT_MUTEX;
}

/* @is_ready: it is being woken, and not by its timeout or a signal. */
void rs_sleeper_describe(struct rs_sleeper *sleeper, struct task_struct *task, bool is_ready);
/* Returns the size of the objects. */
size_t rs_sleeper_measure(struct rs_sleeper *sleeper);
/* Writes the objects after @wait, and returns their end. */
void *rs_sleeper_copy(struct ringside_wait *wait, const struct rs_sleeper *sleeper);

#endif
