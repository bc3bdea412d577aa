/* SPDX-License-Identifier: GPL-2.0-only */
/* How much memory this process may take, and what it does when there is no more. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

struct memory_limit {
	uint64_t limit; /* of the tightest cgroup; UINT64_MAX if none has one */
	uint64_t room;	/* below that, once its page cache is given back */
};

/* As it is now. @root is where /proc and /sys are, and is "" but in tests. */
struct memory_limit memory_limit_in(const char *root);
/* As it was at the first call, before any table had grown. */
struct memory_limit memory_limit(void);
/* @wanted bytes, but no more than one of @parts of that room. */
uint64_t memory_share(uint64_t wanted, unsigned int parts);

/* From now on, an allocation that fails ends the process with a message, and @status. */
void memory_exit_when_out(int status);

#endif
