/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Why something was slow: its critical path, as causes whose times add up to the
 * whole. Times are the trace's own. An explanation points into the model.
 */
#ifndef ANALYSIS_EXPLAIN_EXPLAIN_H
#define ANALYSIS_EXPLAIN_EXPLAIN_H

#include "analysis/explain/tree.h"

struct explain_query {
	const struct task_filter *filter;
	const char *slices; /* a glob, or NULL */
	int64_t from;
	int64_t to;
	double idle_cpus; /* on average */
	/* The head of a parallel job, and its one process that ran alone; or NULL. */
	const struct process *job;
	const struct process *serial;
	/* The rest is as in struct report_query. */
	const struct thread *thread;
	bool is_async;
	bool keeps_path;
	bool takes_all_requests;
	bool as_threads;
};

enum subject_kind {
	SUBJECT_COMMAND, /* one process, from its start to its end */
	SUBJECT_TASKS,	 /* threads, but for their waits for work */
	SUBJECT_MACHINE, /* all programs' threads, while they were held up */
	SUBJECT_TRIGGER, /* the wait that set off a snapshot */
	SUBJECT_REQUESTS,
};

/* What a cause comes down to. These are the kinds of finding. */
enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_RUNNING,
	VERDICT_SERIAL,
	VERDICT_LOCK,
	VERDICT_FSYNC,
	VERDICT_DISK,
	VERDICT_SLEEP,
	VERDICT_TIMEOUT,
	VERDICT_NETWORK,
	VERDICT_HANG,
	VERDICT_CONTENTION,
	VERDICT_THROTTLED,
	VERDICT_MEMORY,
	VERDICT_STOPPED,
	VERDICT_FROZEN,
	VERDICT_INTERRUPTS,
	VERDICT_FAULTS,
	VERDICT_HYPERVISOR,
	VERDICT_STALL,
	VERDICT_WAIT,
	NR_VERDICTS
};

/* A step of a chain, with the threads that speak for it. */
struct link {
	const struct step *step;
	const struct thread
		*thread; /* whose time it was, or NULL if that is unknown */
	const struct thread *peer; /* that it waited for, or NULL */
	bool has_other_threads;
	bool has_other_peers;
	bool is_detail; /* it only says where most of the cause's time went */
};

struct cause {
	struct link chain[TREE_DEPTH_MAX]; /* from the subject to the cause */
	unsigned int length;

	int64_t count; /* of the subject's waits that it is in */
	int64_t total;
	/*
	 * How much of what is to be explained it accounts for. That is @total, with
	 * other ways to the same end. Of slow requests, it is each one's excess.
	 */
	int64_t weight;
	bool has_other_ways;
	struct instance worst;
	enum verdict verdict;
	const struct thread *culprit; /* or NULL */
	bool is_alarm;
};

struct requests {
	unsigned int count;
	unsigned int unfinished; /* these are left out */
	int64_t least, median, p90, p99, worst;
	/* How many stand out from the median, if any do, and their mean. */
	unsigned int nr_slow;
	int64_t slow;
	int64_t usual; /* the mean of those around the median */
};

struct explanation {
	enum subject_kind kind;
	const struct process *process; /* the subject's only or first; or NULL */
	const struct thread *thread;   /* the same */
	bool *members;		       /* by process id */
	unsigned int nr_threads;

	int64_t whole;	 /* the sum of the causes' totals */
	int64_t weight;	 /* what their weights are a share of */
	int64_t idle;	 /* beside the whole */
	int64_t unknown; /* in it or beside it */
	bool is_estimate;
	bool has_idle_cpu; /* for half of the window or more */
	GPtrArray *causes; /* struct cause, the foremost first */
	struct requests requests;

	struct habits habits;
	struct tree *tree;
};

struct explanation *explanation_make(const struct model *model,
				     const struct explain_query *query);
void explanation_free(struct explanation *e);

/* The foremost cause that is known, or NULL. */
const struct cause *explanation_first(const struct explanation *e);
bool explanation_has_alarm(const struct explanation *e);
/* Whether its threads queued for some CPUs while others had nothing to do. */
bool cause_is_confined(const struct explanation *e, const struct cause *cause);
const char *subject_kind_name(enum subject_kind kind);
const char *verdict_name(enum verdict verdict);

/* The last link, but for those that say what a running thread was doing. */
static inline const struct link *cause_end(const struct cause *cause)
{
	const struct link *last = &cause->chain[cause->length - 1];

	while (step_is_sampled(last->step->key.kind))
		last--;
	return last;
}

static inline double cause_share(const struct explanation *e,
				 const struct cause *cause)
{
	return (double)cause->weight / (double)MAX(e->weight, 1);
}

#endif
