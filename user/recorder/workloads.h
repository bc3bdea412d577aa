/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds the names that --cgroup was given against this machine's cgroups. */
#ifndef RECORDER_WORKLOADS_H
#define RECORDER_WORKLOADS_H

#include "capture/control.h"

/*
 * Returns @names for a filter, with each path from the host's root. A name that
 * matches nothing yet gets a line in @warnings, or is refused if it may be a typo.
 */
char **workloads_find(struct control *control, char *const *names,
		      GPtrArray *warnings, GError **error);

#endif
