/* SPDX-License-Identifier: GPL-2.0-only */
/* A slice for each span in which a cgroup's CPU quota held it off a CPU. */
#ifndef SOURCES_SLICES_THROTTLES_H
#define SOURCES_SLICES_THROTTLES_H

#include "capture/merge.h"
#include "sources/slices/tracks.h"
#include "tables/cgroups.h"

struct throttles;

struct throttles *throttles_new(struct tracks *tracks, struct cgroups *cgroups);
void throttles_free(struct throttles *throttles);

void throttles_follow(struct throttles *throttles,
		      const struct merged_record *record);
/* Ends the slices of a cgroup that was removed; or with 0, after a loss, all. */
void throttles_abandon(struct throttles *throttles, uint64_t cgroup,
		       uint64_t time);

#endif
