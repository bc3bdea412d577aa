/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a trace or a summary is to go. */
#ifndef RECORDER_FILES_DESTINATION_H
#define RECORDER_FILES_DESTINATION_H

#include <sys/stat.h>

#include "base/error.h"

struct series;

/* What a numbered file is. */
enum file_kind {
	FILE_PIECE,
	FILE_ROUTINE,
	FILE_INCIDENT,
	NR_FILE_KINDS
};

struct destination {
	const char *name; /* "-" is standard output */
	int fd; /* the inherited descriptor that the name means, or -1 */
	bool is_summary;       /* text, which always replaces what is there */
	bool keep_old;	       /* the file that it replaces becomes NAME.old */
	struct series *series; /* that gives it a number, or NULL */
	enum file_kind kind;
};

/* Sets the descriptor, and renames any spelling of standard output to "-". */
bool destination_resolve(struct destination *destination, GError **error);
/* Whether one would be written over, or into, the other. */
bool destinations_collide(const struct destination *a,
			  const struct destination *b);

/*
 * Unlike realpath(), this follows a link to a file that is yet to be made. It
 * stops at a planted link, and at one in /proc, whose text need not be a path.
 */
char *follow_links(const char *name);
/*
 * Whether another user has left this link in a shared folder such as /tmp, where
 * it could steer our output over any file. The rule is fs.protected_symlinks'.
 */
bool is_planted(const char *path, const struct stat *link);

static inline bool is_stdout(const char *name)
{
	return !g_strcmp0(name, "-");
}

static inline const char *output_name(const char *name)
{
	return is_stdout(name) ? "standard output" : name;
}

#endif
