/* SPDX-License-Identifier: GPL-2.0-only */
/* How another machine's boot clock stands to the host's, from a relay's round trips. */
#ifndef ANALYSIS_READ_CLOCK_SYNC_H
#define ANALYSIS_READ_CLOCK_SYNC_H

#include "analysis/read/timelines.h"

/* The offsets are of the other's clock, less the host's. */
struct clock_sync {
	unsigned int rounds;
	int64_t host_time; /* of the last */
	__int128 sum;	   /* of two estimates from each */
	/* Each round bounds the offset. These are the loosest of those bounds. */
	int64_t least, most;
};

/* Takes a RemoteClockSync, whose snapshots also link the machine's own @clocks. */
void clock_sync_take(struct clock_sync *sync, struct timelines *clocks,
		     struct proto message);

/* These two need a round. The offset is the one that Perfetto's importer takes. */
static inline int64_t clock_sync_offset(const struct clock_sync *sync)
{
	return (int64_t)(sync->sum / (2 * (__int128)sync->rounds));
}

static inline int64_t clock_sync_error(const struct clock_sync *sync)
{
	return MAX(clock_sync_offset(sync) - sync->least,
		   sync->most - clock_sync_offset(sync));
}

#endif
