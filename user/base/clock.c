// SPDX-License-Identifier: GPL-2.0-only

#include <time.h>

#include "base/clock.h"
#include "base/units.h"

/* A longer gap between two checks means that the checker was stopped itself. */
#define CHECK_GAP_MAX_NS (3 * NS_PER_SECOND / 2)

static uint64_t read_clock(clockid_t clock)
{
	struct timespec time = {};

	clock_gettime(clock, &time);
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

uint64_t boot_time(void)
{
	return read_clock(CLOCK_BOOTTIME);
}

uint64_t cpu_time_of(pid_t pid)
{
	clockid_t clock;

	return pid && !clock_getcpuclockid(pid, &clock) ? read_clock(clock) : 0;
}

uint64_t stall_length(struct stall *stall, uint64_t progress)
{
	uint64_t now = g_get_monotonic_time() * 1000;

	if (progress != stall->progress || !stall->checked_at)
		stall->length = 0;
	else
		stall->length += MIN(now - stall->checked_at, CHECK_GAP_MAX_NS);
	stall->progress = progress;
	stall->checked_at = now;
	return stall->length;
}
