/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads a trace, or a series of them, into a model for each machine. */
#ifndef ANALYSIS_LOAD_LOAD_H
#define ANALYSIS_LOAD_LOAD_H

#include "analysis/model/model.h"
#include "analysis/read/reader.h"

struct tracker;

/* It sees each event just after the model has. */
typedef void load_watcher(struct tracker *tracker,
			  const struct trace_event *event, void *data);

struct load_config {
	const char *const *paths; /* ends with NULL */
	int *permille; /* the progress in thousandths, set atomically for another thread */
	const char *machine; /* as for fleet_find(); or NULL */
	load_watcher *watch; /* or NULL */
	void *watcher;
};

/*
 * The first half of loading, for those who replay the events themselves. Returns the
 * host's model, of which only the facts are filled in, and the readers of its fleet.
 */
struct model *model_open(packet_source *source, const void *data, int *permille,
			 GPtrArray **readers, GError **error);
/* Reads only enough of @path to name its machines. */
struct model *model_skim(const char *path, GError **error);
/* Returns that of the machine that was asked for, or else of the first with events. */
struct model *model_load(const struct load_config *config, GError **error);

#endif
