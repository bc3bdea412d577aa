/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbered files: trace.pftrace gives trace.0001.pftrace, and so on.
 *
 * A name proves nothing about who gave it, so each file begins with a stamp: a
 * trace UUID made of the run's id and a hash of the file's name and kind. Only
 * a file whose stamp fits its name is part of the series.
 */
#ifndef RECORDER_FILES_SERIES_H
#define RECORDER_FILES_SERIES_H

#include <stdint.h>

#include "recorder/files/destination.h"
#include "recorder/files/keep.h"

#define SERIES_STAMP_SIZE 27
/* Of a file that is being written. */
#define PARTIAL_SUFFIX ".XXXXXX.partial"

struct series;

/* The first five functions use no file. */
struct series *series_new(const char *output, const struct keep *keep,
			  GError **error);
void series_free(struct series *series);
/* Notes a file of this run. */
void series_add(struct series *series, const char *name, enum file_kind kind);
/* How many files of any run have been removed by this one. */
struct removals series_removals(const struct series *series);
/* This run's that are left, oldest first. The caller frees them. */
char **series_names(const struct series *series);

/*
 * The rest may be called in any child that was forked since series_new().
 *
 * Begins the run. Other recorders leave its files alone for as long as the
 * returned descriptor, which may be -1, is open.
 */
int series_join(struct series *series);
/* An unused name, numbered above all of the series' existing files. */
char *series_next(struct series *series);
/* Writes the start of the file that is to be called @name. */
bool series_stamp(const struct series *series, int fd, const char *name,
		  enum file_kind kind);
/*
 * Applies the limits to this run's files, and to all that runs before it have left.
 * @newest has just been written, or is NULL to go by age alone.
 */
void series_prune(const struct series *series, const char *newest);

#endif
