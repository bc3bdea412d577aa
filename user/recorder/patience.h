/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How long the recorder waits for a blocked output: for ever, until the user
 * asks for the end, and then for a few seconds.
 */
#ifndef RECORDER_PATIENCE_H
#define RECORDER_PATIENCE_H

#include "base/units.h"
#include "recorder/config.h"
#include "recorder/files/proxy.h"

#define STALL_LIMIT_NS (3 * NS_PER_SECOND)
/* An fsync() shows no progress, and waits for other programs' data too. */
#define SYNC_LIMIT_NS (10 * NS_PER_SECOND)

struct patience {
	const struct recorder_callbacks *callbacks;
	bool impatient; /* the user has asked for the end */
	/*
	 * These signal that request while the main loop is not running: one
	 * of the first turns readable, or the device hangs up. Each may be -1.
	 */
	const int *interrupt_fds; /* two */
	int device;
};

/* Waits for @proxy's answer, and abandons it if the patience runs out. */
bool patience_await(const struct patience *patience, struct proxy *proxy,
		    uint64_t stall_limit, GError **error);
/* Returns a proxy that has its first file open. */
struct proxy *patience_open(const struct patience *patience,
			    const struct destination *to, GError **error);

#endif
