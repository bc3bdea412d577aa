/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's packet writers, and whether their service has room for more. */
#ifndef RECORDER_STREAMS_H
#define RECORDER_STREAMS_H

#include "smb/arbiter.h"
#include "sources/events/pool.h"

/* Each is a sequence, so that one may write while another's packet is open. */
enum stream {
	STREAM_SYSTEM,	  /* clocks and the machine */
	STREAM_ORDERED,	  /* events that are read in order, and statistics */
	STREAM_PROCESSES, /* their tree and their memory */
	STREAM_COUNTERS,
	STREAM_FILES,
	STREAM_SLICES,
	STREAM_SAMPLES,
	STREAM_HEAPS,
	STREAM_HOT, /* the hot rings' events; last, as each thread has one */
	NR_STREAMS
};

struct streams {
	struct smb_arbiter *arbiter; /* or NULL, and packets are thrown away */
	struct smb_writer *writers[STREAM_HOT + POOL_MAX];
	unsigned int count;
	uint64_t limit; /* on streams_size(), at which reading pauses */
};

void streams_init(struct streams *streams, unsigned int cpus);
void streams_clear(struct streams *streams);

/* Borrows @arbiter. A stream whose buffer is 0 is thrown away. */
void streams_bind(struct streams *streams, struct smb_arbiter *arbiter,
		  const uint32_t buffers[NR_STREAMS]);
/* Commits what is left, and gives the writers' ids back to the arbiter. */
void streams_unbind(struct streams *streams);
/* Commits all that is written, and acknowledges @flush_id. */
void streams_flush(struct streams *streams, uint64_t flush_id);

/* An upper bound on the uncompressed size of the packets since streams_bind(). */
uint64_t streams_size(const struct streams *streams);
/* How far that is from the limit. */
uint64_t streams_room(const struct streams *streams);
/* Whether the service is congested, or the limit is reached. */
bool streams_must_wait(const struct streams *streams);

#endif
