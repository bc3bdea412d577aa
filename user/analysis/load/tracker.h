/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Fills a model's thread and process tables from events. It knows which thread
 * holds each number at the moment, since the kernel reuses them.
 */
#ifndef ANALYSIS_LOAD_TRACKER_H
#define ANALYSIS_LOAD_TRACKER_H

#include "analysis/model/model.h"
#include "analysis/read/reader.h"

#define RECENT_THREADS 16384

struct tracker {
	struct model *model;
	const struct reader *reader;
	GHashTable *by_tid;
	GHashTable *by_pid;
	GHashTable *
		displaced; /* by both numbers: whose tid another process has used */
	struct thread *recent[RECENT_THREADS];
};

/* @reader is used until the last event. */
struct tracker *tracker_new(struct model *model, const struct reader *reader);
void tracker_free(struct tracker *tracker);

struct thread *tracker_find_thread(struct tracker *tracker, uint32_t tid);

/* These two give the present holder of the number, and make one if need be. */
static inline struct thread *tracker_thread(struct tracker *tracker,
					    uint32_t tid)
{
	struct thread *thread = tracker->recent[tid % RECENT_THREADS];

	return thread && thread->tid == tid ? thread :
					      tracker_find_thread(tracker, tid);
}

struct process *tracker_process(struct tracker *tracker, uint32_t pid);
/* Like tracker_thread(), and notes that its process is @pid, unless that is 0. */
struct thread *tracker_place(struct tracker *tracker, uint32_t tid,
			     uint32_t pid);

/* Takes any event but a switch or a waking. */
void tracker_follow(struct tracker *tracker, const struct trace_event *event);
/* Names each process, once the last event has been followed. */
void tracker_finish(struct tracker *tracker);

#endif
