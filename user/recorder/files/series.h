/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbered files: trace.pftrace gives trace.0001.pftrace, and so on.
 *
 * A name proves nothing about who gave it, so each file begins with a stamp: a
 * trace UUID made of the run's id and a hash of the file's name. Only a file
 * whose stamp fits its name is part of the series.
 */
#ifndef RECORDER_FILES_SERIES_H
#define RECORDER_FILES_SERIES_H

#include <stdint.h>

#include "base/error.h"

#define SERIES_STAMP_SIZE 27

struct series;

/* With @keep 0, no file is removed. The first four functions use no file. */
struct series *series_new(const char *output, unsigned int keep,
			  GError **error);
void series_free(struct series *series);
/* Notes a file of this run, and whether series_prune() followed it. */
void series_add(struct series *series, const char *name, bool pruned);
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
bool series_stamp(const struct series *series, int fd, const char *name);
/* Of this run's files and those of runs before it, keeps the newest. */
void series_prune(const struct series *series);

#endif
