/* SPDX-License-Identifier: GPL-2.0-only */
/* A slice for each fsync, on a track beside its thread. */
#ifndef SOURCES_SLICES_FSYNCS_H
#define SOURCES_SLICES_FSYNCS_H

#include "capture/merge.h"
#include "tables/inodes.h"
#include "sources/slices/tracks.h"

struct fsyncs;

struct fsyncs *fsyncs_new(struct tracks *tracks, struct tasks *tasks,
			  struct inodes *inodes);
void fsyncs_free(struct fsyncs *fsyncs);

void fsyncs_follow(struct fsyncs *fsyncs, const struct merged_record *record);
/* Ends the open slices, whose records may have been lost. */
void fsyncs_abandon(struct fsyncs *fsyncs, uint64_t time);

#endif
