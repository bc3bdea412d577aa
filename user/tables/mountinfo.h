/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a mountinfo file again and again, and parses only the lines that are new. */
#ifndef TABLES_MOUNTINFO_H
#define TABLES_MOUNTINFO_H

#include <glib.h>
#include <libmount.h>
#include <stdbool.h>

/* Zeroes are an empty one. */
struct mountinfo {
	GString *text;
	/* Rises whenever the file has changed other than by new lines at its end. */
	unsigned int version;
};

void mountinfo_clear(struct mountinfo *info);

/*
 * Reads all of @fd. Returns the new mounts, or all of them if the version rose,
 * for mnt_unref_table(); NULL if there are none.
 */
struct libmnt_table *mountinfo_read(struct mountinfo *info, int fd);
/*
 * The same, but from where @fd ended. From Linux 6.8, that gives what has been mounted
 * since, but says nothing of what was moved or unmounted. Before, it gives nothing.
 */
struct libmnt_table *mountinfo_read_on(struct mountinfo *info, int fd);

#endif
