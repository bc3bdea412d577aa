/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Workloads, as people name them: a cgroup's path, a unit, a template, a slice, a
 * container's id, a pod's uid, or a glob of those. Every verb resolves them here.
 */
#ifndef BASE_WORKLOAD_H
#define BASE_WORKLOAD_H

#include <glib.h>
#include <stdbool.h>

/* The names in a list, each in its plain form. A path then begins with a slash. */
char **workload_split(const char *list);
/*
 * Globs for the paths of the cgroups that @names can mean. As in the kernel's
 * glob_match(), a star also matches slashes.
 */
char **workload_globs(char *const *names);
/* The glob for that one cgroup, whatever characters its path has. */
char *workload_glob_of(const char *path);
/* Whether @path is one of those cgroups, or below one. */
bool workload_has(char *const *globs, const char *path);

/* Whether @name could be no mistake, even though it matches nothing yet. */
bool workload_is_explicit(const char *name);
/* What to call the unit, container or pod that has @path. It resolves to that again. */
char *workload_of(const char *path);
/* "; did you mean A, B or C?", of the workloads that have @paths; or "". */
char *workload_suggest(const char *name, char *const *paths);

#endif
