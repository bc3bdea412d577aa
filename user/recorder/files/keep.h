/* SPDX-License-Identifier: GPL-2.0-only */
/* Which files of a series are removed, to stay within --keep. */
#ifndef RECORDER_FILES_KEEP_H
#define RECORDER_FILES_KEEP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Each is 0 for no limit. */
struct keep {
	unsigned int count;
	uint64_t size;
	uint64_t age; /* ns */
	/* With neither a count nor a size, snapshots get a share of their file system. */
	bool has_default;
};

struct stored_file {
	char *name;
	uint64_t number; /* 0 for what a killed recorder has left */
	uint64_t size;
	uint64_t time; /* of its last write, in ns by the wall clock */
	bool is_incident;
	bool is_new;
	bool is_removed;
};

struct removals {
	uint64_t files;
	uint64_t incidents; /* among them */
};

/*
 * Sets is_removed in @files, which are newest first. Routine files go first, and
 * only a new incident or their age removes incidents. A new file always stays.
 */
void keep_choose(const struct keep *keep, GArray *files, uint64_t now);
/* The bound on snapshots in a file system of @size bytes, if the user gives none. */
uint64_t keep_default_size(uint64_t size);

#endif
