/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads any Perfetto trace as a stream of events in order of time, for each of its
 * machines. Opening reads the whole file and keeps its packets; the replay merges and
 * frees them.
 */
#ifndef ANALYSIS_READ_READER_H
#define ANALYSIS_READ_READER_H

#include "analysis/read/event.h"
#include "analysis/read/input.h"
#include "analysis/read/names.h"

struct reader;

/* Gives @config all the packets of a trace, as input_read() does those of a file. */
typedef bool packet_source(const void *data, const struct input_config *config,
			   GError **error);

/*
 * A reader for each machine, the host's first. The list frees them. @permille, of the
 * reading and the replay, is set atomically.
 */
GPtrArray *readers_open(packet_source *source, const void *data,
			struct names *names, int *permille, GError **error);
/* Moves the facts to @home, where the replay adds to them. The caller clears them. */
void reader_hand_facts(struct reader *reader, struct trace_facts *home);
void reader_free(struct reader *reader);

/* Calls @take for each event until it returns false. A reader replays only once. */
void reader_replay(struct reader *reader,
		   bool (*take)(const struct trace_event *event, void *data),
		   void *data);
/* Appends the periods that @cpu's data does not cover, in no order. */
void reader_gaps(const struct reader *reader, unsigned int cpu, GArray *gaps);
/* The tid that @cpu last switched to, even in an event that was left out; or -1. */
int64_t reader_running(const struct reader *reader, unsigned int cpu);
/* The first process that the file names for @tid, anywhere in it; or 0. */
uint32_t reader_first_pid(const struct reader *reader, uint32_t tid);

#endif
