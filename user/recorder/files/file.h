/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A file that takes its name only when it is on the disk, so that an earlier
 * one survives a failure. Descriptors, pipes and devices are written directly.
 *
 * Every call here waits for the file system. See proxy.h for those that do not.
 */
#ifndef RECORDER_FILES_FILE_H
#define RECORDER_FILES_FILE_H

#include <stdint.h>
#include <sys/stat.h>

#include "recorder/files/destination.h"
#include "service/output.h"

struct new_file {
	struct output_file output; /* to write it through */
	int fd;
	struct destination to;
	char *path;		    /* the name, with links followed */
	char *partial;		    /* NULL if written directly */
	char *name;		    /* that it got in the end, or NULL */
	struct stat earlier;	    /* what was at the path; zero if nothing */
	_Atomic uint64_t *progress; /* if set, it grows while a sync goes on */
};

struct new_file *new_file_open(const struct destination *to, GError **error);
/*
 * Syncs the file and gives it its name. That is NAME-2 or so where the file in
 * its way must stay: one that has come since the opening, or any if this one is
 * not @whole. A file that cannot be named is left.
 */
bool new_file_keep(struct new_file *file, bool whole, GError **error);
/* Removes it, unless new_file_keep() was called. */
void new_file_close(struct new_file *file);

#endif
