/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads every ring but the hot ones, merged in order of time across CPUs, and
 * hands each record to the table or the packet writer that it is for.
 */
#ifndef RECORDER_ORDERED_H
#define RECORDER_ORDERED_H

#include "capture/merge.h"
#include "recorder/checks.h"
#include "recorder/streams.h"
#include "recorder/subject.h"
#include "recorder/trigger.h"
#include "sources/profiles/resolver.h"
#include "sources/profiles/profiles.h"
#include "tables/inodes.h"

/* All is borrowed. */
struct ordered_config {
	struct control *control;
	struct rings *rings;
	const struct streams *streams;
	struct tasks *tasks;
	struct tracks *tracks;
	struct inodes *inodes;
	struct mounts *mounts;
	const GPtrArray *probes;
	struct subject *subject;
	struct checks *checks;
	struct symbols *symbols;   /* or NULL */
	struct resolver *resolver; /* these two are NULL without profiles */
	struct profiles *profiles;
	bool block_slices;
	bool file_names;
	bool flight;
};

struct ordered;

struct ordered *ordered_new(const struct ordered_config *config);
void ordered_free(struct ordered *ordered);

/*
 * Reads the rings up to @until, and sets @done unless it had to wait. The first
 * time, and after a loss, it also has the module dump the current state, in
 * place of the records that were missed. @now is a time just before the call.
 */
bool ordered_read(struct ordered *ordered, uint64_t now, uint64_t until,
		  bool *done, GError **error);
/* Learns the names of the files that are open now, if files are being named. */
bool ordered_dump_files(struct ordered *ordered, struct control *control,
			GError **error);
/* Marks the losses that no record followed, and writes the calls that still go on. */
void ordered_end(struct ordered *ordered);

/* Before a new file: ends the open slices, which it would have no start for. */
void ordered_restart(struct ordered *ordered, uint64_t time);
/* Writes what is known of every task. */
void ordered_restate(struct ordered *ordered, uint64_t time);

/*
 * In flight mode, task and profile records wait in a journal, so that the
 * tables describe the start of the history. This applies those before @time,
 * and more if the journal is full. Returns the time that the tables have
 * reached.
 */
uint64_t ordered_age(struct ordered *ordered, uint64_t time);
/* Takes the oldest of the triggers that have been read, if there is one. */
bool ordered_take_trigger(struct ordered *ordered, struct trigger *trigger);
/* Follows the journal and frozen rings up to @until. False if it had to wait. */
bool ordered_replay(struct ordered *ordered, uint64_t until);

#endif
