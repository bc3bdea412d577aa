/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who ran and who waited, summed over pieces of a recording that follow each other.
 * Nothing here points into a model, so each piece can be freed once it is added.
 */
#ifndef ANALYSIS_LIVE_ACTIVITY_H
#define ANALYSIS_LIVE_ACTIVITY_H

#include "analysis/explain/kinds.h"
#include "analysis/model/model.h"

/* Of one thread, or of a group of them. The texts are interned GRefStrings. */
struct usage {
	uint32_t tid; /* 0 for a process or a cgroup */
	uint32_t pid; /* 0 for a cgroup */
	char *name;
	char *program;
	char *cgroup;
	int64_t threads;

	/*
	 * By what the time went on: a kind of wait, STEP_RUNNING, STEP_CPU, STEP_QUOTA,
	 * STEP_FSYNC or STEP_UNKNOWN. A server's waits for clients are WAIT_IDLE.
	 */
	int64_t times[NR_STEP_KINDS];
	int64_t held; /* of its waits, those that were for neither a CPU nor work */
	int64_t worst; /* the longest of those, or for a CPU, with its earlier part */
	/* What its longest hold-up in the interval was for, or else its longest wait. */
	int64_t longest;
	bool is_held;
	uint8_t cause; /* enum step_kind */
	char *object;
};

/* It is told of each stretch of time. @length is that of a wait that ends with it, or -1. */
typedef void activity_watcher(void *data, const char *cgroup,
			      enum step_kind cause, int64_t amount,
			      int64_t length);

struct activity {
	GHashTable *threads; /* by tid, their usages */
	int64_t duration;
	int64_t events;
	int64_t lost;
	unsigned int cpus;
	GPtrArray *warnings;

	activity_watcher *watch; /* or NULL */
	void *watcher;
	GHashTable *open_waits; /* by tid, those that the last piece ended in */
};

struct activity *activity_new(void);
void activity_free(struct activity *activity);
/* Takes the tasks that the recording's filter wants. */
void activity_add(struct activity *activity, const struct model *piece);
/* Begins a new interval, and returns the sums of the last. */
struct activity *activity_take(struct activity *activity);

enum grouping {
	PER_PROCESS,
	PER_CGROUP,
	PER_THREAD,
	NR_GROUPINGS
};

enum ranking {
	RANK_BUSY, /* by all but idle time */
	RANK_RUNNING,
	RANK_CPU,
	RANK_THROTTLED,
	RANK_HELD,
	RANK_WORST,
	NR_RANKINGS
};

struct activity_query {
	enum grouping grouping;
	enum ranking ranking;
	uint32_t pid;	    /* only that process's threads; or 0 */
	const char *cgroup; /* the same; or NULL */
};

/* A list of struct usage, the foremost first. It borrows the activity's texts. */
GPtrArray *activity_list(const struct activity *activity,
			 const struct activity_query *query);
int64_t usage_rank(const struct usage *usage, enum ranking ranking);

#endif
