/* SPDX-License-Identifier: GPL-2.0-only */
/* How a recording, or one snapshot of it, went. */
#ifndef RECORDER_SUMMARY_H
#define RECORDER_SUMMARY_H

#include "capture/ring.h"
#include "recorder/files/keep.h"
#include "recorder/omissions.h"
#include "sources/profiles/profiles.h"

/* What has been written to files. */
struct totals {
	uint64_t bytes;
	uint64_t chunks;
	uint64_t patches;
};

/* How much a failed output lacks of the events that were read for it. */
enum cut {
	CUT_NONE,
	CUT_PART,
	CUT_ALL,
	CUT_COUNTED, /* the tally has been put right */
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
	struct omissions omissions;
	bool hung_up;	/* another process stopped the recording */
	bool full;	/* the limit on the size stopped it */
	bool displaced; /* the file could not have the name asked for */
	enum cut cut;
	uint64_t earlier_events; /* in the pieces before the one that is cut */

	bool has_stacks; /* a profile was asked for */
	struct stack_counts stacks;

	uint64_t flight; /* ns of history that a flight recorder is to keep */
	uint64_t snapshots;
	uint64_t snapshots_failed;
	uint64_t triggers_dropped; /* that came too soon after another */
	struct removals removed;
};

/* Where to report an error, so that only the first is kept. */
static inline GError **first_error(struct summary *summary)
{
	return summary->error ? NULL : &summary->error;
}

#endif
