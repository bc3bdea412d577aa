/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands each resolved event to the writer of its profile: CPU, off-CPU or heap. */
#ifndef SOURCES_PROFILES_PROFILES_H
#define SOURCES_PROFILES_PROFILES_H

#include "capture/merge.h"
#include "sources/profiles/config.h"
#include "sources/profiles/event.h"
#include "sources/slices/tracks.h"

/* All is borrowed. The writers are for nothing else. */
struct profiles_config {
	const struct profile_config *profile;
	unsigned int cpus;
	struct smb_writer *samples_writer;
	struct smb_writer *heaps_writer;
	struct tasks *tasks;
	struct tracks *tracks;
	const struct clocks *now;
};

struct stack_counts {
	uint64_t total;
	uint64_t cut;
	uint64_t failed;
	uint64_t unkept; /* heap samples dropped for lack of room */
};

struct profiles;

struct profiles *profiles_new(const struct profiles_config *config);
void profiles_free(struct profiles *profiles);

/* Needed before the first record. A @new_file begins at @time. */
void profiles_restate(struct profiles *profiles, bool new_file, uint64_t time);
/* @record's data is a struct profile_event. */
void profiles_follow(struct profiles *profiles,
		     const struct merged_record *record);
/* All records before @time have been followed. */
void profiles_advance(struct profiles *profiles, uint64_t time);
/* Ends a file, and adds the stacks since it began to @counts. */
void profiles_end(struct profiles *profiles, uint64_t time,
		  struct stack_counts *counts);

#endif
