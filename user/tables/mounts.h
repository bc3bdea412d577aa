/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a path within a file system into a full one, also for other namespaces. */
#ifndef TABLES_MOUNTS_H
#define TABLES_MOUNTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct mounts;

/* @proc is where procfs is. */
struct mounts *mounts_new(const char *proc);
void mounts_free(struct mounts *mounts);

/*
 * Begins a pass, which must fix the time of its last record before it asks for a
 * path. Notices changes of our own mounts. What has been unmounted is remembered.
 */
void mounts_refresh(struct mounts *mounts);
/*
 * The full path of @inner, which starts at the root of the file system @device
 * and was used by @tid. @is_new says that the number may have changed hands.
 */
char *mounts_path(struct mounts *mounts, uint64_t device, const char *inner,
		  uint32_t tid, bool is_new);
/* Borrowed until the next call; NULL if there are none. */
const GPtrArray *mounts_points(struct mounts *mounts, uint64_t device);

#endif
