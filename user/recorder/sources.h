/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables and the packet writers that a recording's records go through. */
#ifndef RECORDER_SOURCES_H
#define RECORDER_SOURCES_H

#include "recorder/ordered.h"
#include "recorder/setup.h"
#include "sources/counters/counters.h"
#include "sources/events/initial.h"
#include "sources/waits/sleepers.h"

struct sources {
	struct tasks *tasks;
	struct mounts *mounts;
	struct inodes *inodes;
	struct tracks *tracks;
	struct counters *counters;
	struct resolver *resolver; /* these two are NULL without profiles */
	struct profiles *profiles;
	struct ordered *ordered;
	struct initial *initial;
	struct pool *pool;
	struct sleepers *sleepers; /* NULL without waits */
	struct subject subject;	   /* the owner initialises it */
};

/* All is borrowed. The caller keeps @now up to date. */
void sources_init(struct sources *sources, const struct setup *setup,
		  const struct streams *streams, struct checks *checks,
		  const struct clocks *now);
void sources_clear(struct sources *sources);

#endif
