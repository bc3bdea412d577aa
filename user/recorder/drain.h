/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a recording's rings into packets for a tracing service (traced, or the
 * embedded one). A pass reads all that the rings held when it began. It pauses
 * while the service has no room, so it can take many calls.
 */
#ifndef RECORDER_DRAIN_H
#define RECORDER_DRAIN_H

#include "recorder/checks.h"
#include "recorder/sources.h"
#include "recorder/summary.h"

/* The clocks are written a little more often than once a second. */
#define CLOCKS_PERIOD_NS 900000000

struct pass {
	uint64_t began; /* or 0, between passes */
	uint64_t until; /* for the rings that are read in order */
	bool ordered;	/* those have been read */
};

struct drain {
	struct setup setup;
	struct streams streams;
	struct sources sources;
	struct checks checks;

	struct clocks now; /* as last read */
	uint64_t settled;  /* all records before this time are written */
	uint64_t opened;   /* the time at which the file begins */
	struct pass pass;
	uint64_t passes;  /* that have ended */
	uint64_t ticket;  /* the last that was given */
	uint64_t covered; /* as far as the trace has been told */
	unsigned int next_cpu;
	bool behind; /* the last call left some for when there is room */
	bool started;
	bool stopped;
	bool has_sleepers; /* their last dump is of the recorded time */
	uint64_t end_time; /* of a snapshot; else 0 */

	/* The owner may set these, and the next pass acts on them. */
	uint64_t clocks_due; /* when to write the clocks again */
	bool poll_due;	     /* poll the counters */
};

/* The arguments are those of setup_init(). */
struct drain *drain_new(struct control *control,
			const struct setup_config *config, GPtrArray *warnings,
			GError **error);
void drain_free(struct drain *drain);

/*
 * Begins a self-contained trace. Call it before drain_start(), or after a whole
 * pass, drain_end() and a flush. @earlier is NULL, or an array of struct clocks
 * to write first.
 */
void drain_attach(struct drain *drain, struct smb_arbiter *arbiter,
		  const uint32_t buffers[NR_STREAMS], const GArray *earlier);
/* Writes again all that later packets refer to, as earlier ones may be gone. */
void drain_restate(struct drain *drain);

bool drain_start(struct drain *drain, GError **error);
/* Reads the rings, as far as the service keeps up. */
bool drain_run(struct drain *drain, GError **error);
/* Looks for omissions, unless that has just been done. */
void drain_check(struct drain *drain);
/* Reads only the hot rings, up to their noted heads. False if it had to pause. */
bool drain_hot(struct drain *drain);
/* Dumps the sleeping threads, for the end of a trace. */
bool drain_take_sleepers(struct drain *drain, GError **error);
/* Once drain->passes reaches this, all that the rings hold now has been read. */
uint64_t drain_ticket(struct drain *drain);

/* To finish: stop, run until no longer behind, end, and flush. */
void drain_stop(struct drain *drain, struct summary *summary);
/* Also ends a trace that another will follow. */
void drain_end(struct drain *drain, struct summary *summary);
/* Sets the counts of events, and the omissions. @summary's array has room for every CPU. */
void drain_count(const struct drain *drain, struct summary *summary);

#endif
