/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the module what to record, and maps the rings that it will write. */
#ifndef RECORDER_SETUP_H
#define RECORDER_SETUP_H

#include "capture/ring.h"
#include "capture/selection.h"
#include "sources/events/plans.h"
#include "sources/profiles/resolver.h"
#include "tables/probes/probes.h"

/* Only what the profile points to has to outlive setup_init(). */
struct setup_config {
	/* setup_init() fills in its events, scheduler addresses and profile. */
	struct capture_config capture;
	struct profile_config profile;
	const struct catalog *catalog;
	GArray *selection;
	struct event_lists lists;    /* that it was made of, or zeros */
	GTree *trigger_events;	     /* by name, or NULL */
	const struct probes *probes; /* or NULL */
	bool calls;	   /* system calls, with what their arguments mean */
	pid_t launcher;	   /* that will start a command, or 0 */
	bool shared_trace; /* with programs that write track events */
};

/* What stays the same for the whole recording. */
struct setup {
	struct control *control;
	struct rings *rings;
	GArray *selection;
	struct plans *plans;
	struct profile_config profile;
	struct fetcher *fetcher; /* NULL without profiles */
	struct symbols *symbols; /* NULL if nothing needs them */
	uint64_t flight;	 /* ns of history, or 0 */
	GPtrArray *skipped;	 /* a line for each event that failed */
	GPtrArray *probes;	 /* struct probe, by id */
	bool lacks_operands; /* of calls: their paths, files and addresses */
	bool file_names;
	bool lacks_file_names;
	bool waits;
	bool shared_trace;
};

/*
 * Borrows @control. Adds a line to @warnings for each thing that the user should
 * know. @setup needs clearing even after a failure.
 */
bool setup_init(struct setup *setup, struct control *control,
		const struct setup_config *config, GPtrArray *warnings,
		GError **error);
void setup_clear(struct setup *setup);

/* Whether @event is recorded in the fast lane. */
bool setup_is_fast(const struct setup *setup, const char *event);

#endif
