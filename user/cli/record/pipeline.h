/* SPDX-License-Identifier: GPL-2.0-only */
/* What both kinds of recorder have: the module's recording, and ways to end it. */
#ifndef CLI_RECORD_PIPELINE_H
#define CLI_RECORD_PIPELINE_H

#include "base/units.h"
#include "recorder/files/proxy.h"
#include "cli/record/recorder.h"
#include "cli/text.h"
#include "recorder/drain.h"

/* How long an output may get nowhere, once the user wants the end. */
#define STALL_LIMIT_NS (3 * NS_PER_SECOND)
/* An fsync() shows no progress, and waits for other programs' data too. */
#define SYNC_LIMIT_NS (10 * NS_PER_SECOND)

struct pipeline {
	const struct record_options *options;
	struct recorder *recorder;
	struct control *control;
	struct catalog catalog;
	struct sources_config config;
	char *cgroup;
	struct sources *sources;

	struct proxy *json; /* or NULL */
	int contact;	    /* where "ringside stop" waits for the summary */
	GArray *waiters;    /* those that have been accepted from it */
	int clock_watch;
	int deadline;
	uint64_t start;
	bool impatient; /* a signal or "ringside stop" has asked for the end */
};

/*
 * Takes @control, and works out the configuration, which the caller may then
 * change. It needs closing whether or not any of these succeeds.
 */
bool pipeline_open(struct pipeline *pipeline, struct recorder *recorder,
		   struct control *control,
		   const struct record_options *options, GError **error);
bool pipeline_configure(struct pipeline *pipeline, GError **error);
/* From here on, -t and "ringside stop" end the recorder. */
bool pipeline_start(struct pipeline *pipeline, GError **error);
void pipeline_close(struct pipeline *pipeline);

/* Before the configuration. Returns a proxy that has its first file open. */
struct proxy *pipeline_open_file(struct pipeline *pipeline,
				 const struct destination *to, GError **error);
/* Waits for its answer. If it stalls and the user wants the end, abandons it. */
bool pipeline_await(struct pipeline *pipeline, struct proxy *proxy,
		    uint64_t stall_limit, GError **error);
/* Shows those who wait for the summary that the recorder lives. */
void pipeline_beat(struct pipeline *pipeline);

/* Since the start, in ns. */
uint64_t pipeline_elapsed(const struct pipeline *pipeline);
/* Prints it, and gives it to --json and to those who wait. */
void pipeline_publish(struct pipeline *pipeline, json_t *summary);

/* @size, or less where all CPUs' would take a sixteenth of the memory. */
uint64_t affordable_ring_size(uint64_t size);

#endif
