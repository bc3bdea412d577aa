/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files that make up struct sources share. */
#ifndef SOURCES_STATE_H
#define SOURCES_STATE_H

#include "capture/frozen.h"
#include "sources/counters/counters.h"
#include "sources/events/pool.h"
#include "recorder/ordered.h"
#include "recorder/drain.h"

/* One reading of all the rings, which may take several drains. */
struct pass {
	uint64_t began; /* or 0, between passes */
	uint64_t until; /* for the rings that are read in order */
	bool ordered;	/* they have been read */
};

struct sources {
	struct control *control;
	GArray *selection;
	struct plans *plans;
	struct symbols *symbols; /* NULL if nothing needs them */
	bool file_names;
	struct profile_config profile;
	struct rings *rings;

	struct smb_arbiter *arbiter; /* or NULL */
	/* By stream, and then the hot ones of the pool's other threads. */
	struct smb_writer *writers[NR_STREAMS + POOL_MAX - 1];
	unsigned int nr_writers;
	uint64_t size_limit;

	struct tasks *tasks;
	struct tracks *tracks;
	struct mounts *mounts;
	struct inodes *inodes;
	struct ordered *ordered;
	struct counters *counters;
	struct pool *pool;
	struct fetcher *fetcher; /* these three are NULL without profiles */
	struct resolver *resolver;
	struct profiles *profiles;

	unsigned int next_cpu;
	bool behind;
	struct pass pass;
	uint64_t passes;     /* that have ended */
	struct clocks now;   /* at the start of this drain */
	uint64_t last_drain; /* all before this is written */
	uint64_t next_snapshot;
	bool poll_due;
	bool started;
	bool stopped;
	struct sources_outcome outcome;

	/* For flight mode. */
	uint64_t flight;
	uint64_t start_time;
	GArray *clocks; /* over the history, and one before it */
	struct frozen *frozen;
	uint64_t frozen_at;
	trigger_handler *on_trigger;
	void *trigger_data;
};

bool sources_must_wait(void *sources);
void sources_triggered(const struct merged_record *record, void *sources);
/* False if it had to wait. */
bool sources_read_hot(struct sources *sources);
/* A drain in flight mode. */
bool flight_drain(struct sources *sources, GError **error);

#endif
