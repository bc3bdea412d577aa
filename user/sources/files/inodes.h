/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of inodes, and an InodeFileMap packet for each that events use. */
#ifndef SOURCES_FILES_INODES_H
#define SOURCES_FILES_INODES_H

#include "smb/writer.h"
#include "tables/mounts.h"
#include "uapi/records.h"

struct inodes;

/*
 * @writer must be between packets at every call. Names that pass @size_limit
 * bytes are forgotten, the least recently used first.
 */
struct inodes *inodes_new(struct smb_writer *writer, struct mounts *mounts,
			  size_t size_limit);
void inodes_unlimit(struct inodes *inodes);
void inodes_free(struct inodes *inodes);

/* These three come in order of time, but for an fsync's. This returns the file's path, or NULL. */
char *inodes_learn(struct inodes *inodes, const struct ringside_file *file,
		   uint64_t time);
void inodes_gone(struct inodes *inodes, uint64_t device, uint64_t number,
		 uint64_t time);
/* After a loss: any number may have changed hands unseen. */
void inodes_doubt_all(struct inodes *inodes, uint64_t time);

/* An event names it. This may lag the three above, back to the last settling. */
void inodes_use(struct inodes *inodes, uint64_t device, uint64_t number,
		uint64_t time);
/* While this stays the same, learning and using a file again changes nothing. */
uint64_t inodes_epoch(const struct inodes *inodes);
/* The device on @disk that has such an inode, if just one does; else @disk. */
uint64_t inodes_partition(struct inodes *inodes, uint64_t disk,
			  uint64_t number);

/* No use will be earlier than @time. */
void inodes_settle(struct inodes *inodes, uint64_t time);
/* Each is written again at its next use. */
void inodes_restate(struct inodes *inodes);
/* The same as a file ends. Returns how many used inodes have had no name so far. */
uint64_t inodes_end(struct inodes *inodes);

#endif
