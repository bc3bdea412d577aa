/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the hot rings, which hold the most frequent records, into bundles of events. */
#ifndef SOURCES_EVENTS_HOT_H
#define SOURCES_EVENTS_HOT_H

#include "capture/ring.h"
#include "sources/events/plans.h"
#include "tables/tasks.h"

struct hot;

/* The CPUs that one thread reads. */
struct hot_share {
	unsigned int first;
	unsigned int end;
	/* Guards what the threads' encoders share. NULL with only one thread. */
	GMutex *lock;
};

/* How much of the scheduler the fast lane records. */
enum hot_schedule {
	HOT_NO_SWITCHES,
	HOT_SWITCHES,
	HOT_WAITS, /* with switches and wakings */
};

/* @encoder is copied and given an interner, and all else is borrowed. */
struct hot *hot_new(struct rings *rings, struct tasks *tasks,
		    const struct plans *plans, const struct encoder *encoder,
		    enum hot_schedule schedule, struct hot_share share);
void hot_free(struct hot *hot);

/* Needed before the first read. A new file is told who runs at @time. */
void hot_restate(struct hot *hot, bool new_file, uint64_t time);

/*
 * Writes one bundle from @cpu's ring; with @sparingly, from one ring block
 * only. Returns false if the ring is already read up to its last noted head.
 */
bool hot_read(struct hot *hot, unsigned int cpu, bool sparingly);
/* Skips the records before @time, and notes only which task they leave running. */
void hot_skip(struct hot *hot, unsigned int cpu, uint64_t time);
/* How many events are in @span, of a hot ring. */
uint64_t hot_count(struct span span);

/* What a trace is told of the time that it covers. */
struct cover {
	uint64_t time;	/* every ring has been read up to here */
	bool is_behind; /* and some much further, in a pass that will not end */
	bool is_last;
	bool has_count;
};

/* Begins a file at @time. It comes before hot_restate(). */
void hot_cover_since(struct hot *hot, uint64_t time);
/* Returns the latest time that it gave for any CPU. */
uint64_t hot_cover_until(struct hot *hot, const struct cover *cover);
/* Marks the losses that no record followed. */
void hot_end(struct hot *hot);

#endif
