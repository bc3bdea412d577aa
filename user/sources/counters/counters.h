/* SPDX-License-Identifier: GPL-2.0-only */
/* Polls the counters of the machine and of each process, and writes them. */
#ifndef SOURCES_COUNTERS_COUNTERS_H
#define SOURCES_COUNTERS_COUNTERS_H

#include "capture/control.h"
#include "capture/selection.h"
#include "sources/slices/tracks.h"

struct counters;

/* The arguments must outlive the result. */
struct counters *counters_new(const GArray *selection,
			      struct smb_writer *machine_writer,
			      struct smb_writer *process_writer,
			      struct tracks *tracks, struct tasks *tasks);
void counters_free(struct counters *counters);

/* The next poll writes every value, changed or not. */
void counters_restate(struct counters *counters);
/* The table of tasks should be up to @time. */
bool counters_poll(struct counters *counters, struct control *control,
		   uint64_t time, GError **error);

#endif
