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
 * Call it before each pass over the rings. Mounts are read about once in a pass, so
 * the pass may handle only records that were written before its first mounts_path().
 * What has been unmounted is remembered.
 */
void mounts_refresh(struct mounts *mounts);
/*
 * The full path of @inner, which starts at the root of the file system @device
 * and was used by @tid. @is_new says that @device may now be another file system.
 */
char *mounts_path(struct mounts *mounts, uint64_t device, const char *inner,
		  uint32_t tid, bool is_new);
/* Borrowed until the next call; NULL if there are none. */
const GPtrArray *mounts_points(struct mounts *mounts, uint64_t device);

#endif
