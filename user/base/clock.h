/* SPDX-License-Identifier: GPL-2.0-only */
/* The time, and how long some work has made no progress. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <sys/types.h>

/* How often to look at a process that is being waited for. */
#define WATCH_PERIOD_MS 250

/* Starts as zeros. */
struct stall {
	uint64_t progress;
	uint64_t checked_at;
	uint64_t length;
};

/* CLOCK_BOOTTIME in ns, as this process's time namespace has it. */
uint64_t boot_time(void);
/* In ns, or 0 if the process cannot be seen from here. */
uint64_t cpu_time_of(pid_t pid);
/* For how many ns @progress has stayed the same. Call it every second or so. */
uint64_t stall_length(struct stall *stall, uint64_t progress);

#endif
