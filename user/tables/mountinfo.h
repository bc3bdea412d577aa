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
	/* Rises with each text that does more than add to the one before. */
	unsigned int version;
};

void mountinfo_clear(struct mountinfo *info);

/*
 * Both return the mounts to add to @info's version, for mnt_unref_table(); or
 * NULL if there are none. The first reads all of @fd.
 */
struct libmnt_table *mountinfo_read(struct mountinfo *info, int fd);
/*
 * Reads on from where @fd ended. From Linux 6.8, that gives what has been mounted
 * since, but says nothing of what was moved or unmounted. Before, it gives nothing.
 */
struct libmnt_table *mountinfo_read_on(struct mountinfo *info, int fd);

#endif
