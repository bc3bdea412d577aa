/* SPDX-License-Identifier: GPL-2.0-only */
/* Everybody's recordings, as control_status() lists them. */
#ifndef CLI_RECORDINGS_H
#define CLI_RECORDINGS_H

#include "capture/control.h"
#include "cli/watch.h"

/* NULL if there is none. */
const struct recording_status *find_recording(GArray *all, uint64_t id);
/* By its name or id; or with @name NULL, the only one. */
bool choose_recording(GArray *all, const char *name,
		      const struct recording_status **chosen, GError **error);
/* Connects to the flight recorder of that name, or with NULL to the only one. */
bool reach_flight(const char *name, struct watch *watch, GError **error);

#endif
