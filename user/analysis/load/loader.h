/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state and helpers that the files of load/ share. Each turns one family of
 * events into the model's tracks and slices.
 */
#ifndef ANALYSIS_LOAD_LOADER_H
#define ANALYSIS_LOAD_LOADER_H

#include "analysis/load/load.h"
#include "analysis/load/raw_calls.h"
#include "analysis/load/wait_table.h"

/* The sums of /proc/stat's CPUs, while one poll's are coming in. */
struct load_poll {
	int64_t time;
	uint64_t user, system, all;
};

struct loader {
	const struct load_config *config;
	struct model *model;
	struct names *names;
	struct tracker *tracker;
	bool has_old_states;

	GHashTable *handlers; /* of kernel events, by name */
	GHashTable *open;     /* slices that have begun */
	GHashTable *inodes;
	GHashTable *heap_totals;
	GHashTable *limits; /* by thread, the cgroup that it last reclaimed for */
	GHashTable *signals; /* by process, who has sent it each */
	struct wait_table *waits;
	GArray *sleepers; /* see waits_begin() */
	struct raw_calls calls;
	struct load_poll load;
	struct load_poll last_load;
	int64_t last_poll;
	int64_t polled[CPUS_MAX]; /* the time + 1 of the last poll that listed it */
	int64_t first_gap;	  /* after the start of the coverage */

	/* The trace has these as slices, so the raw kernel events are ignored. */
	bool has_requests;
	bool has_fsyncs;

	bool has_signals;

	struct slice *last_line; /* of the log, or NULL */
	uint64_t unplaced;
	unsigned int threads_in_doubt;
};

/* tracks.c */
struct track *track_get(struct loader *l, struct track_key key);
#define TRACK(l, row_kind, text, ...)                                        \
	track_get(l, (struct track_key){ .kind = KIND(row_kind),             \
					 .cpu = -1,                          \
					 .name = names_id((l)->names, text), \
					 __VA_ARGS__ })
struct track *track_of_cpu(struct loader *l, uint16_t kind,
			   enum track_form form, uint64_t cpu,
			   const char *name);
/* That of the event's thread, for its slices of one sort. */
struct track *thread_track(struct loader *l, const struct trace_event *event,
			   const char *name);
struct track *track_counter(struct loader *l, struct track_key key,
			    const char *name, const char *group,
			    const char *unit);
#define COUNTER(l, row_kind, name, group, unit, ...)                          \
	track_counter(                                                        \
		l, (struct track_key){ .kind = KIND(row_kind), __VA_ARGS__ }, \
		name, group, unit)
/* The counter of the CPU that the event's "cpu_id" names. */
struct track *cpu_counter(struct loader *l, const struct trace_event *event,
			  uint16_t kind, const char *name, const char *unit);
struct strip *track_add_states(struct loader *l, struct thread *thread);

static inline struct strip *states_of(struct loader *l, struct thread *thread)
{
	return G_LIKELY(thread->states) ? thread->states :
					  track_add_states(l, thread);
}

struct strip *track_strip(struct track *track, unsigned int index);
void track_count(struct loader *l, struct track *track, int64_t time,
		 double value);
void track_count_pair(struct loader *l, struct track *track, int64_t time,
		      double first, double second);
/* Takes a running total, and counts its growth per second. */
void track_count_rate(struct loader *l, struct track *track, int64_t time,
		      double total);
void track_finish(struct model *model, struct track *track);

/* slices.c. An end closes the last slice that began with the same key. */
struct open_key {
	const void *owner;
	uint64_t name;
	int64_t cookie;
};

#define KEY(...) ((struct open_key){ .owner = __VA_ARGS__ })

GHashTable *slices_open_new(void);
/* Adds an instant. slice_open() makes it last until it is closed. */
struct slice *slice_add(struct loader *l, const struct trace_event *event,
			struct track *track, enum slice_sort sort,
			const char *name);
struct slice *slice_open(struct loader *l, struct open_key key,
			 struct slice *slice);
/* These two return NULL if none is open. */
struct slice *slice_find_open(struct loader *l, struct open_key key);
struct slice *slice_close(struct loader *l, struct open_key key, int64_t time);
/* The innermost of that name. Any inside it stay open. */
struct slice *slice_close_named(struct loader *l, struct open_key key,
				uint32_t name, int64_t time);
void slice_set(struct loader *l, struct slice *slice, struct value value);
void slice_set_text(struct loader *l, struct slice *slice, const char *key,
		    const char *text);
/* @slice may be NULL. */
void slice_set_all(struct loader *l, struct slice *slice,
		   const struct trace_event *event);
struct slice *slice_derive(struct loader *l, const struct slice *from,
			   struct track *track);
/* Puts it in the first free strip. A log line starts looking at its severity's. */
void slice_place(struct loader *l, struct track *track, struct slice *slice);
/*
 * Call in order of time. A bin sums the figures, or with @is_peak keeps the
 * largest.
 */
void slice_bin(struct loader *l, struct track *track, const struct slice *slice,
	       double figure, bool is_peak);

/* coverage.c */
void coverage_begin(struct loader *l, const struct reader *reader);
/* All CPUs of the poll at @time have been followed. */
void coverage_follow_poll(struct loader *l, int64_t time);
/* This one needs the reader, and the next needs the threads' last states. */
void coverage_find_offline(struct loader *l);
void coverage_finish(struct loader *l);

/* unknown.c */
/* Whether it is alive, and in a state that is known. */
bool thread_is_known(const struct thread *thread);
/* Nothing is known of it from @time on, or from the start of its last state. */
void unknown_from(struct thread *thread, int64_t time);
/* Ends its last state at the first gap that hides it, if one is before @time. */
void unknown_settle(struct loader *l, struct thread *thread, int64_t time);

/* schedule.c */
void schedule_switch(struct loader *l, const struct trace_event *event);
void schedule_wake(struct loader *l, const struct trace_event *event,
		   uint32_t tid);
void schedule_explain(struct loader *l, const struct trace_event *event);
/* After the last event, while the reader is still there. */
void schedule_end(struct loader *l);
void schedule_finish(struct loader *l);

/* waits.c */
GArray *waits_sleepers_new(void);
/* Once every CPU is covered, gives their states to the sleepers of an earlier dump. */
void waits_begin(struct loader *l, int64_t time);
/* These two come before the event adds its state. */
void waits_end(struct loader *l, struct thread *thread,
	       const struct stored_wait *stored, int64_t time);
void waits_end_in_softirq(struct loader *l, struct thread *thread,
			  struct thread *interrupted);
void waits_end_early(struct loader *l, struct thread *thread);
void waits_follow_sleeper(struct loader *l, const struct trace_event *event);

/* subject.c */
void subject_finish(struct model *model);

/* detours.c */
void detours_follow_sample(struct loader *l, const struct trace_event *event);
void detours_follow_limit(struct loader *l, const struct trace_event *event);
void detours_begin_reclaim(struct loader *l, const struct trace_event *event);
void detours_end_reclaim(struct loader *l, const struct trace_event *event);

/* detour_strips.c. The threads' states must be closed. */
void detours_finish(struct model *model);

/* fates.c */
GHashTable *fates_signals_new(void);
void fates_follow_signal(struct loader *l, const struct trace_event *event);
void fates_follow_exit(struct loader *l, const struct trace_event *event);
void fates_follow_oom_kill(struct loader *l, const struct trace_event *event);
void fates_follow_victim(struct loader *l, const struct trace_event *event);
void fates_follow_freeze(struct loader *l, const struct trace_event *event);

/* kernel.c */
GHashTable *kernel_handlers_new(void);
void kernel_follow(struct loader *l, const struct trace_event *event);
void loss_follow(struct loader *l, const struct trace_event *event);

/* storage.c */
GHashTable *storage_inodes_new(void);
void storage_name(struct loader *l, const struct trace_event *event);
void storage_issue(struct loader *l, const struct trace_event *event);
void storage_complete(struct loader *l, const struct trace_event *event);
void storage_sync(struct loader *l, const struct trace_event *event);
void storage_synced(struct loader *l, const struct trace_event *event);
void storage_write(struct loader *l, const struct trace_event *event);
void storage_finish(struct loader *l, struct slice *slice);

/* annotations.c: a program's own events, and the slices that Ringside records. */
void annotations_follow(struct loader *l, const struct trace_event *event);
void annotations_follow_text(struct loader *l, const struct trace_event *event);
void annotations_log(struct loader *l, const struct trace_event *event,
		     const char *text);
void annotations_alert(struct loader *l, const struct trace_event *event,
		       bool is_critical);

/* polls.c */
void polls_follow(struct loader *l, const struct trace_event *event);
void polls_finish(struct loader *l);

/* stacks.c */
GHashTable *stacks_totals_new(void);
void stacks_follow_sample(struct loader *l, const struct trace_event *event);
void stacks_follow_heap(struct loader *l, const struct trace_event *event);
void stacks_finish_sample(struct loader *l, struct slice *sample);
void stacks_finish(struct loader *l);

/* applications.c: what markers say of frames, input, libraries and start-up. */
void applications_finish(struct loader *l);

#endif
