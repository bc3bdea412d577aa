/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes Perfetto tracks, and the slices, instants and counters on them. */
#ifndef SOURCES_SLICES_TRACKS_H
#define SOURCES_SLICES_TRACKS_H

#include "smb/writer.h"
#include "tables/tasks.h"
#include "sources/callstacks.h"

/* The tracks that a trace has only one of. */
enum shared_track {
	TRACK_MARKS,
	TRACK_FLIGHT,
	TRACK_LOG,
	TRACK_BLOCK,
	TRACK_THROTTLE,
	TRACK_NETWORK,
	TRACK_ENERGY,
	NR_SHARED_TRACKS
};

/* The tracks that each task can have. */
enum task_track {
	TASK_TRACK_NONE,
	TASK_TRACK_PROCESS,
	TASK_TRACK_THREAD,
	TASK_TRACK_FSYNC,
	TASK_TRACK_OFF_CPU,
	TASK_TRACK_CALLS,
	TASK_TRACK_FUNCTIONS,
	NR_TASK_TRACKS
};

/* An event's argument: its text, or if that is NULL its number. Names are literals. */
struct note {
	const char *name;
	const char *text;
	int64_t number;
	bool is_address;
};

#define TEXT_NOTE(key, value)                   \
	{                                       \
		.name = "" key, .text = (value) \
	}
#define NUMBER_NOTE(key, value)                            \
	{                                                  \
		.name = "" key, .number = (int64_t)(value) \
	}
#define NOTES(...) ((const struct note[]){ __VA_ARGS__, {} })

/* Where in a program a slice began. */
struct slice_origin {
	const struct stack *stack;
	const struct frame *site; /* the frame shown as its source, or NULL */
	uint64_t weight;	  /* of the stack, in a flame graph */
};

struct tracks;

/* Nothing else may use @writer. */
struct tracks *tracks_new(struct smb_writer *writer);
void tracks_free(struct tracks *tracks);
/* For a trace in which another producer describes threads and processes. */
void tracks_leave_tasks(struct tracks *tracks);

/* Tracks and names will be described again. Needed before the first event. */
void tracks_restate(struct tracks *tracks, bool new_sequence);

/*
 * These return a track's uuid, having described it if the reader may not know
 * it. The caller keeps @uuid, which is 0 at first. Viewers show the tracks of
 * one name and parent as one. With a @unit it is a counter's.
 */
uint64_t tracks_use(struct tracks *tracks, uint64_t *uuid, uint64_t time,
		    uint64_t parent, const char *name, const char *unit);
uint64_t tracks_shared(struct tracks *tracks, enum shared_track which,
		       uint64_t time);
uint64_t tracks_of_thread(struct tracks *tracks, uint64_t time,
			  const struct task *task);
/* For slices of our own. Without a @task, the track is new and has no parent. */
uint64_t tracks_under_thread(struct tracks *tracks, uint64_t time,
			     const struct task *task, enum task_track which);
/* What viewers show beside the name of @leader's process. */
void tracks_label(struct tracks *tracks, uint64_t time,
		  const struct task *leader, const char *label);

/* @category is a literal, and @notes may be NULL. */
void tracks_begin(struct tracks *tracks, uint64_t track, uint64_t time,
		  const char *category, const char *name,
		  const struct note *notes);
/* The same, but @name is cached by its address, so it must never change or go. */
void tracks_begin_literal(struct tracks *tracks, uint64_t track, uint64_t time,
			  const char *category, const char *name,
			  const struct note *notes);
void tracks_begin_from(struct tracks *tracks, uint64_t track, uint64_t time,
		       const char *category, const char *name,
		       const struct note *notes,
		       const struct slice_origin *origin);
void tracks_end(struct tracks *tracks, uint64_t track, uint64_t time,
		const struct note *notes);
void tracks_instant(struct tracks *tracks, uint64_t track, uint64_t time,
		    const char *category, const char *name,
		    const struct note *notes);
void tracks_count(struct tracks *tracks, uint64_t track, uint64_t time,
		  int64_t value);

#endif
