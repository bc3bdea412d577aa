/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks for what the kernel or the machine keeps from a recording. */
#ifndef RECORDER_CHECKS_H
#define RECORDER_CHECKS_H

#include "recorder/omissions.h"
#include "recorder/setup.h"

struct checks {
	struct omissions omissions;
	struct withheld withheld; /* at the last run */
	uint64_t last_run;

	const struct setup *setup;
	struct catalog catalog;
	struct event_lists lists; /* as typed; NULL if they were not */
	uint64_t missed_hits;
};

/* Borrows @setup, which has just been made of @config. */
void checks_init(struct checks *checks, const struct setup *setup,
		 const struct setup_config *config);
void checks_clear(struct checks *checks);

/* Call it every second or so, and at the end. */
void checks_run(struct checks *checks, uint64_t now);
/* A module has been loaded, or may have been. */
void checks_look_for_events(struct checks *checks);

#endif
