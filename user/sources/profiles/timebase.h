/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets up the perf counter that triggers CPU samples, from Perfetto's description. */
#ifndef SOURCES_PROFILES_TIMEBASE_H
#define SOURCES_PROFILES_TIMEBASE_H

#include <perf_events.pb.h>

#include "capture/catalog.h"
#include "capture/control.h"

static inline bool timebase_is_on(const Timebase *timebase)
{
	return timebase->frequency || timebase->period;
}

/* If @timebase names no event, this gives it the best that the machine has. */
bool timebase_enable(Timebase *timebase, const struct catalog *catalog,
		     struct control *control, GError **error);

#endif
