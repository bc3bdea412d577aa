/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The report: where a trace's time went, and what stands out. It holds typed
 * results, which the terminal's and the JSON printer lay out.
 *
 * Times are in nanoseconds, and starts count from the trace's start. Each row of
 * a list begins with the name, thread or process that it is about. Rows point
 * into the model, which must outlive them.
 */
#ifndef ANALYSIS_REPORT_REPORT_H
#define ANALYSIS_REPORT_REPORT_H

#include "analysis/explain/deadlock.h"
#include "analysis/explain/explain.h"

#define JOB_PERIODS 60

struct report_query {
	struct task_filter filter;
	int64_t start;
	int64_t end;
	unsigned int top;   /* the most rows that a list may have */
	const char *slices; /* a glob of the requests to explain, or NULL */
	const struct thread
		*thread; /* the subject, whatever was recorded; or NULL */
	bool is_async;	 /* it has other work meanwhile too */
	bool keeps_path; /* each stretch of the critical path, in its tree */
	bool takes_all_requests; /* and not only the slowest */
	bool as_threads; /* the subject is never one command, or a trigger */
};

/* What a thread's time went on. Those before USE_SLEEPING count as being awake. */
enum use {
	USE_RUNNING,
	USE_RUNNABLE,
	USE_THROTTLED,
	USE_IO,
	USE_BLOCKED,
	USE_SLEEPING,
	USE_UNKNOWN,
	NR_USES
};

struct times {
	int64_t of[NR_USES];
};

/* A sum of durations for one key. Each list of these says what its key is. */
struct tally {
	union {
		const void *key;
		const char *name;
		const struct thread *thread;
		const struct process *process;
		uintptr_t state;
	};
	unsigned int order; /* of first appearance, which settles ties */
	int64_t total;
	int64_t count;
	int64_t worst;
	struct times times;
};

struct process_times {
	const struct process *process;
	struct times times;
	GPtrArray *threads; /* tallies by thread */
};

struct thread_wait {
	const struct thread *thread;
	int64_t start;
	int64_t duration;
	uint32_t state;	 /* packed as in states.h, or 0 */
	bool is_partial; /* the window, a gap or the trace's end cuts it */
};

enum latency_cause {
	CAUSE_THROTTLED,
	CAUSE_CONTENTION,
	CAUSE_IDLE
};

/* A thread's longest wait for a CPU. */
struct latency {
	struct thread_wait wait;
	enum latency_cause cause;
	int cpu; /* or -1 */
	int64_t throttled;
	const char *cgroup;
	GPtrArray *holders; /* tallies by thread, of who ran there meanwhile */
	int64_t waits;	    /* these two are over the whole window */
	struct times total;
};

struct waker {
	/* Its own longest wait meanwhile, if any. An interrupt has no thread. */
	struct thread_wait wait;
	uint8_t ending; /* that an interrupt gave the wait before; enum wait_ending */
	int64_t woke;
	struct times times;
};

/* A thread's longest wait for anything but a CPU. */
struct stall {
	struct thread_wait wait;
	GPtrArray *chain; /* struct waker: who woke it, who woke that one... */
	unsigned int skipped; /* links that are left out of its middle */
	bool goes_on;	      /* it was not followed to its end */
};

/* A process that wrote, or waited to write, during another's fsync. */
struct writer {
	const struct process *process;
	int64_t written;
	int64_t waited;
};

/* The fsyncs of a file, or the requests to a device. */
struct traffic {
	const char *name;
	int64_t count, total, median, p99, worst;
	int64_t written, read; /* in bytes */

	/* A file's worst fsync. Its thread is NULL if it is not explained. */
	struct thread_wait fsync;
	GPtrArray *states;  /* tallies by state, of that thread */
	GPtrArray *writers; /* struct writer */
};

struct job_step {
	const struct process *process;
	int64_t start;
	int64_t duration;
	struct times times;
};

/* A process and all that it forked, such as a build. */
struct job {
	const struct process *root; /* NULL if the trace has no job */
	int64_t processes;
	int64_t awake; /* the sum for all of them */
	int64_t start;
	int64_t duration;
	GPtrArray *executables;		 /* tallies by name */
	GPtrArray *longest;		 /* struct job_step */
	GPtrArray *critical_path;	 /* struct job_step */
	double parallelism[JOB_PERIODS]; /* how many CPUs it kept busy */
	struct job_step serial; /* the step that ran alone for longest */
	int64_t alone;		/* for how long; 0 if there is none */
};

struct loss {
	int64_t start;
	int64_t duration;
	int cpu;
	int64_t count;
};

struct finding {
	const char *kind;
	int64_t start;	  /* of its worst instance */
	int64_t duration; /* -1 if it is about no particular time */
	const struct process *process; /* that suffered it, or NULL */
	const struct thread *thread;   /* the same */
	const struct thread *culprit;  /* or NULL */
	bool is_alarm;
	int64_t total; /* that it took of @whole; both can be 0 */
	int64_t whole;
	const struct cause *cause;	 /* or NULL */
	const struct deadlock *deadlock; /* or NULL */
	char *text;
};

struct report {
	const struct model *model;
	int64_t start;
	int64_t duration;
	int64_t cpu_time; /* of all CPUs, while they were online and covered */
	int64_t lost;
	unsigned int top; /* as in the query */
	struct times total;
	struct times command; /* of the recorded one, and all that it forked */
	struct job job;
	struct explanation *explanation;
	GPtrArray *notes; /* sentences on what the findings could not take in */
	GPtrArray *findings;  /* struct finding */
	GPtrArray *losses;    /* struct loss */
	GPtrArray *processes; /* struct process_times */
	GPtrArray *workloads; /* tallies by name; the count is of threads */
	unsigned int nr_workloads; /* that were awake, listed or not */
	GPtrArray *latencies;	   /* struct latency */
	GPtrArray *stalls;	   /* struct stall */
	GPtrArray *functions;  /* tallies by name, of where threads blocked */
	GPtrArray *files;      /* struct traffic */
	GPtrArray *devices;    /* struct traffic */
	GPtrArray *interrupts; /* tallies by name */
	GPtrArray *slices;     /* the same, of programs' own */
	GPtrArray *stacks;     /* struct stack_weight */
	GPtrArray *peaks;      /* the same, of heaps at their largest */
	GPtrArray *lists;      /* owns every list of the report */
};

struct report *report_make(const struct model *model,
			   const struct report_query *query);
void report_free(struct report *report);

/* The function that a state is blocked in, or else that state in words. */
const char *report_place(const struct model *model, uint32_t state);

/* The arguments of the format "%s[%u]". */
#define THREAD_ARGS(model, thread) \
	model_text(model, (thread)->name), (thread)->tid
#define PROCESS_ARGS(model, process) \
	model_text(model, (process)->name), (process)->pid

#endif
