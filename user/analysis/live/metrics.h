/* SPDX-License-Identifier: GPL-2.0-only */
/* Running totals of a live recording, by cgroup and cause, in Prometheus's text format. */
#ifndef ANALYSIS_LIVE_METRICS_H
#define ANALYSIS_LIVE_METRICS_H

#include "analysis/live/activity.h"

/* The lines of one cgroup and cause. */
#define SERIES_PER_PAIR 14
/* Those that a struct usage has. Cgroups that find no room share so many pairs. */
#define NR_CAUSES (STEP_ROOT + 5U)
#define SERIES_MIN (NR_CAUSES * SERIES_PER_PAIR)

struct metrics;

struct metrics *metrics_new(unsigned int series_max);
void metrics_free(struct metrics *metrics);

/* Call this after each piece, whose stretches go to the watcher. */
void metrics_add(struct metrics *metrics, const struct model *piece);
activity_watcher metrics_watch;

/* Whether some cgroups are counted as one, for want of room. */
bool metrics_are_full(const struct metrics *metrics);
GBytes *metrics_text(const struct metrics *metrics);

#endif
