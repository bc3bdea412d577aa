/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the heaps of the kernel and of all processes, and writes their dumps. */
#ifndef SOURCES_PROFILES_HEAPS_H
#define SOURCES_PROFILES_HEAPS_H

#include "capture/control.h"
#include "sources/profiles/event.h"

struct heaps_config {
	struct smb_writer *writer; /* for nothing else */
	const struct clocks *now;  /* a recent reading */
	uint64_t period;	   /* of the dumps in ns, or 0 for none */
	uint64_t interval;	   /* least sampling interval, in bytes */
};

struct heaps;

struct heaps *heaps_new(const struct heaps_config *config);
void heaps_free(struct heaps *heaps);

/* Needed before the first event. A new file gets what is live at @time. */
void heaps_restate(struct heaps *heaps, bool new_file, uint64_t time);
/* Events come in order of time. False if a sample had no room. */
bool heaps_follow(struct heaps *heaps, const struct profile_event *event,
		  uint64_t time);
/* Frees may have been missed, so dumps say that they cannot be trusted. */
void heaps_doubt(struct heaps *heaps);
/* Takes the dump that has come due by @time, if any. */
void heaps_advance(struct heaps *heaps, uint64_t time);
void heaps_dump(struct heaps *heaps, uint64_t time);

#endif
