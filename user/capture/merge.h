/* SPDX-License-Identifier: GPL-2.0-only */
/* Merges all rings but the hot ones into one stream, in order of time. */
#ifndef CAPTURE_MERGE_H
#define CAPTURE_MERGE_H

#include "capture/ring.h"

struct merged_record {
	const void *data; /* begins as a struct ringside_sized; or NULL */
	enum ringside_type type;
	uint32_t tid;
	unsigned int cpu;
	enum ringside_ring_kind kind;
	uint64_t time;
	uint64_t previous_time; /* in that ring, or 0 */
	uint64_t lost;		/* between the two */
};

/* Returns whether to go on. */
typedef bool merged_visitor(const struct merged_record *record, void *data);

struct merge;

struct merge *merge_new(struct rings *rings);
void merge_free(struct merge *merge);
/* From now on it reads only the rings of these kinds. */
void merge_choose(struct merge *merge, unsigned int kinds);
/* The next record of each ring is the first in a new file. */
void merge_restart(struct merge *merge);

/*
 * Visits the records up to @until, which must be in the past. Otherwise a record
 * could be visited before its cause, which another CPU has yet to publish.
 * Returns false if @visit stopped it.
 */
bool merge_read(struct merge *merge, uint64_t until, merged_visitor *visit,
		void *data);
/*
 * For a visitor: whether some CPU's ring of @kind may lack records from just before
 * this one. That loss is told only with that ring's next record.
 */
bool merge_is_in_loss(const struct merge *merge, enum ringside_ring_kind kind);

/* Visits the losses that no record followed, as records without data. */
void merge_end(struct merge *merge, merged_visitor *visit, void *data);

/* False for a record that only explains others. */
bool merge_is_event(enum ringside_type type);
/* How many events are in @span. */
uint64_t merge_count(struct span span);

static inline const char *task_args(const struct ringside_task *task)
{
	return (const char *)task->data +
	       task->nr_ns * sizeof(struct ringside_ns_id);
}

/* Of an exec, ending in a NUL. */
static inline const char *task_path(const struct ringside_task *task)
{
	return task->path_size ? task_args(task) + task->args_size : "";
}

#endif
