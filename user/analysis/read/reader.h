/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads any Perfetto trace. A file is in no order of time, so it is read through
 * once and held as it was encoded; a replay then merges it, and lets it go.
 */
#ifndef ANALYSIS_READ_READER_H
#define ANALYSIS_READ_READER_H

#include "analysis/read/event.h"
#include "analysis/read/names.h"
#include "base/error.h"

struct reader;

/* Fills @facts. @permille, of the reading and the replay, is set atomically. */
struct reader *reader_open(const char *path, struct names *names,
			   struct trace_facts *facts, int *permille,
			   GError **error);
void reader_free(struct reader *reader);

/* Once, in order of time. It ends early when @take returns false. */
void reader_replay(struct reader *reader,
		   bool (*take)(const struct trace_event *event, void *data),
		   void *data);
/* The first process that the file puts @tid in, however late; or 0. */
uint32_t reader_first_pid(const struct reader *reader, uint32_t tid);

#endif
