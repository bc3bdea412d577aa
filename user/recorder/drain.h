/* SPDX-License-Identifier: GPL-2.0-only */
/* One recording in the module, and all the packets that come of it. */
#ifndef RECORDER_DRAIN_H
#define RECORDER_DRAIN_H

#include "capture/ring.h"
#include "capture/selection.h"
#include "smb/arbiter.h"
#include "sources/profiles/profiles.h"

struct sources;

struct sources_config {
	struct capture_config capture; /* but for events, symbols and profiles */
	struct profile_config profile;
	const struct catalog *catalog; /* needed only by sources_new() */
	GArray *selection;
	GTree *trigger_events; /* by name, or NULL; as the catalog */
	bool shared_trace;     /* with programs that write track events */
};

/* Each is a sequence, so that one may write while another's packet is open. */
enum sources_stream {
	STREAM_SYSTEM,	/* clocks and the machine */
	STREAM_ORDERED, /* the other rings' events, and the statistics of all */
	STREAM_PROCESSES, /* their tree and their memory */
	STREAM_COUNTERS,
	STREAM_FILES,
	STREAM_SLICES,
	STREAM_SAMPLES,
	STREAM_HEAPS,
	STREAM_HOT, /* the hot rings' events; last, as each thread has one */
	NR_STREAMS
};

/* Why a flight recorder takes a snapshot. */
struct trigger {
	uint64_t time;
	char text[160];
	uint32_t tid; /* or 0 */
	uint64_t waited;
};

typedef void trigger_handler(const struct trigger *trigger, void *data);

/* Known once the recording has ended. */
struct sources_outcome {
	struct capture_outcome capture;
	uint64_t unresolved_inodes;
	bool has_stacks; /* were asked for */
	struct stack_counts stacks;
	uint64_t unread_files; /* of programs, as they did not come in time */
	bool silent_heaps; /* programs were to report theirs, and none did */
};

/*
 * Configures @control's recording, which is borrowed. Adds a
 * line to @warnings for each thing that will be missing from the trace.
 */
struct sources *sources_new(struct control *control,
			    const struct sources_config *config,
			    GPtrArray *warnings, GError **error);
void sources_free(struct sources *sources);

const struct rings *sources_rings(const struct sources *sources);
const struct sources_outcome *sources_outcome(const struct sources *sources);

/*
 * Begins a file that stands alone: before the start, or after a drain that was
 * not behind, an end and a flush. Until then, and for a stream whose buffer is
 * 0, packets are thrown away. @arbiter is borrowed.
 */
void sources_attach(struct sources *sources, struct smb_arbiter *arbiter,
		    const uint32_t buffers[NR_STREAMS]);
/* Commits what is left, and gives the writers' ids back to the arbiter. */
void sources_detach(struct sources *sources);
/* Says again all that later packets lean on, as earlier ones may be gone. */
void sources_restate(struct sources *sources);

/* No less than the packets since the attach take in a file, uncompressed. */
uint64_t sources_size(const struct sources *sources);
/* Drains stop soon after the size reaches @limit, and are then behind. */
void sources_limit(struct sources *sources, uint64_t limit);

bool sources_start(struct sources *sources, GError **error);
/* Reads the rings, as far as the service keeps up. */
bool sources_drain(struct sources *sources, GError **error);
/* Whether the last drain left something for when the service has room. */
bool sources_behind(const struct sources *sources);
/* A ticket is reached once all that the rings held at its time is drained. */
uint64_t sources_ticket(const struct sources *sources);
bool sources_reached(const struct sources *sources, uint64_t ticket);
/* Has the next drain take a snapshot of the clocks. */
void sources_clock_changed(struct sources *sources);
/* Has the next drain poll the counters. */
void sources_poll_due(struct sources *sources);
/* Commits all that has been drained, and acknowledges @flush_id. */
void sources_flush(struct sources *sources, uint64_t flush_id);

/* To end: stop, drain until no longer behind, end, and flush. */
bool sources_stop(struct sources *sources, GError **error);
/* Also ends a file that another will follow. */
void sources_end(struct sources *sources);

#endif
