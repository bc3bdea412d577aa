/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The paths of inodes, for events that name a file only by device and number. The
 * table reports a file's names when an event first uses it, and when it gains one.
 */
#ifndef TABLES_INODES_H
#define TABLES_INODES_H

#include <sys/types.h>

#include "tables/mounts.h"
#include "uapi/records.h"

struct inodes;

struct inode_names {
	uint64_t device;
	uint64_t number;
	uint64_t since; /* before this time, the number was another file's */
	mode_t mode;
	const GSList *paths;	       /* NULL if none was ever learned */
	const GPtrArray *mount_points; /* or NULL */
};

typedef void inode_reporter(const struct inode_names *names, void *data);

/* Past @size_limit bytes, the least recently used names are forgotten. */
struct inodes *inodes_new(struct mounts *mounts, size_t size_limit,
			  inode_reporter *report, void *data);
void inodes_unlimit(struct inodes *inodes);
void inodes_free(struct inodes *inodes);

/*
 * Call these three in order of time; only an fsync's file may come out of order.
 * The first returns the file's path, or NULL.
 */
char *inodes_learn(struct inodes *inodes, const struct ringside_file *file,
		   uint64_t time);
void inodes_gone(struct inodes *inodes, uint64_t device, uint64_t number,
		 uint64_t time);
/* After a loss: any number may have changed hands unseen. */
void inodes_doubt_all(struct inodes *inodes, uint64_t time);

/* An event refers to this inode. @time may be as early as the last inodes_settle(). */
void inodes_use(struct inodes *inodes, uint64_t device, uint64_t number,
		uint64_t time);
/* While this stays the same, learning and using a file again changes nothing. */
uint64_t inodes_epoch(const struct inodes *inodes);
/* The device on @disk that has such an inode, if just one does; else @disk. */
uint64_t inodes_partition(struct inodes *inodes, uint64_t disk,
			  uint64_t number);

/* No event before @time will follow, so files that had gone by then are forgotten. */
void inodes_settle(struct inodes *inodes, uint64_t time);
/* Each file is reported again at its next use. */
void inodes_restate(struct inodes *inodes);
/*
 * As inodes_restate(), at the end of a trace. It also reports the used files that have
 * no name, and returns how many there have been so far.
 */
uint64_t inodes_end(struct inodes *inodes);

#endif
