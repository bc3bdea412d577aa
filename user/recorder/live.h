/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording that keeps nothing. It is handed over as it goes, in pieces that are
 * whole traces in memory and that meet exactly.
 */
#ifndef RECORDER_LIVE_H
#define RECORDER_LIVE_H

#include <stdint.h>

#include "base/error.h"

struct control;
struct setup_config;
struct live;

struct live_config {
	uint64_t interval; /* ns; each has one piece or more */
	/* @path can be read during the call. It returns false to end the recording. */
	bool (*take)(void *data, const char *path, bool ends_interval);
	/* The last call. @error may be NULL. */
	void (*done)(void *data, const GError *error);
	void *data;
};

/* Takes @control, and returns once the probes are live. The rest is as for recorder_configure(). */
struct live *live_start(struct control *control,
			const struct live_config *config,
			const struct setup_config *what, GPtrArray *warnings,
			GError **error);
void live_free(struct live *live);

#endif
