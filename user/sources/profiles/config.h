/* SPDX-License-Identifier: GPL-2.0-only */
/* Which profiles a recording takes, and how. */
#ifndef SOURCES_PROFILES_CONFIG_H
#define SOURCES_PROFILES_CONFIG_H

#include "tables/tasks.h"
#include "sources/profiles/timebase.h"

#define STACK_SIZE_DEFAULT (32U << 10)

/* Zeroes ask for no profile. Pointers are borrowed while the recording lasts. */
struct profile_config {
	struct capture_profile capture; /* a heap_tag turns on user heaps */
	Timebase timebase;		/* a rate turns on CPU samples */
	bool off_cpu;
	bool kernel_heap;
	uint64_t heap_period; /* in ns, or 0 for one dump at the end */
	bool user_only;	      /* stacks have no kernel frames */

	/* NULL, or picks the processes. @leader is NULL if it is not known. */
	bool (*wants)(uint32_t tgid, const struct task *leader,
		      const void *data);
	const void *wants_data;
};

static inline bool profiles_heaps(const struct profile_config *config)
{
	return config->kernel_heap || config->capture.heap_tag;
}

static inline bool profiles_anything(const struct profile_config *config)
{
	return timebase_is_on(&config->timebase) || config->off_cpu ||
	       profiles_heaps(config);
}

#endif
