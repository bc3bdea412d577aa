/* SPDX-License-Identifier: GPL-2.0-only */
/* How a recording, or one snapshot of it, went. */
#ifndef RECORDER_SUMMARY_H
#define RECORDER_SUMMARY_H

#include "capture/ring.h"
#include "sources/profiles/profiles.h"

/* What has been written to files. */
struct totals {
	uint64_t bytes;
	uint64_t chunks;
	uint64_t patches;
};

/* A flight recorder's counts are those of its snapshots, added up. */
struct summary {
	GError *error; /* the first, or NULL */
	char *file;    /* the last that was written; "-" for a descriptor */
	char **files;  /* the numbered ones that are left, or NULL */
	struct totals totals;
	struct tally tally;
	struct tally *cpus;
	unsigned int nr_cpus;
	uint64_t duration; /* ns; for a snapshot, that every CPU covers */
	uint64_t ring_size;
	uint64_t unresolved_inodes;
	uint32_t unmatched; /* enum ringside_filter */
	bool hung_up;	    /* another process stopped the recording */
	bool full;	    /* the limit on the size stopped it */
	bool displaced;	    /* the file could not have the name asked for */

	bool has_stacks; /* a profile was asked for */
	struct stack_counts stacks;
	uint64_t unread_files;	 /* program files not read in time */
	uint64_t unparsed_files; /* and those that the parser failed on */
	bool silent_heaps; /* programs were to report theirs, and none did */

	uint64_t flight;  /* ns of history that a flight recorder is to keep */
	uint64_t covered; /* what its rings hold, if that is less; else 0 */
	uint64_t snapshots;
	bool missed_trigger; /* a snapshot begins after its cause */
};

/* Where to report an error, so that only the first is kept. */
static inline GError **first_error(struct summary *summary)
{
	return summary->error ? NULL : &summary->error;
}

#endif
