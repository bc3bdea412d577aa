/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the cgroup that a user means, by its path or by a systemd unit's name. */
#ifndef RECORDER_CGROUP_H
#define RECORDER_CGROUP_H

#include "base/error.h"

/* Returns its path in the unified hierarchy. */
char *find_cgroup(const char *typed, GError **error);
/* The same below @root, where that hierarchy is mounted. */
char *find_cgroup_in(const char *root, const char *typed, GError **error);

#endif
