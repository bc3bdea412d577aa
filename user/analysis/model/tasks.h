/* SPDX-License-Identifier: GPL-2.0-only */
/* The thread and process tables. A task that reuses a number gets a new entry. */
#ifndef ANALYSIS_MODEL_TASKS_H
#define ANALYSIS_MODEL_TASKS_H

#include "analysis/model/strip.h"
#include "analysis/read/event.h"
#include "analysis/read/names.h"

struct model;

/* Times are -1 where the trace did not see the event. */
struct process {
	const struct model *model; /* its machine's */
	uint32_t id;		   /* 0 is the kernel itself */
	uint32_t pid;
	uint32_t name;	/* set at the end of loading */
	uint32_t label; /* that it gave itself in the trace, or 0 */
	uint32_t program;
	uint32_t cmdline;
	int32_t uid;
	bool is_kthread;
	bool lacks_switches;	/* some are missing, with no loss marked */
	struct process *parent; /* or NULL; it has a lower id if it forked this */
	struct thread *leader; /* or NULL */
	int64_t start;
	int64_t exec;
	int64_t end;
};

struct thread {
	uint32_t id; /* 0 is the idle task */
	uint32_t tid;
	uint32_t name;
	uint32_t cgroup; /* its last */
	struct process *process;
	bool is_woken;	/* since its last switch, while the trace is loading */
	bool is_placed; /* the trace has named its process */
	uint8_t state;	/* its last, while the trace is loading */
	int16_t prio; /* its last, as the kernel counts: below 100 is real time */
	int64_t start;	       /* when it was made, or 0 */
	int64_t end;	       /* when it exited, or 0 */
	bool has_legacy_cpu;   /* its CPU controller is in a v1 hierarchy */
	GArray *cpu_cgroups;   /* that it has been in, for quota.c; or NULL */
	struct strip *states;  /* or NULL */
	struct strip *markers; /* its outermost slices, or NULL */
	struct strip *fsyncs;  /* those slices, or NULL */
	struct strip *detours; /* see detours.h; or NULL */
	/* The track of its last cgroup that was ever throttled, or NULL. */
	const struct track *quota;
	/* Row + 1 of its last wait, to which a blocked reason applies; 0 if none. */
	uint32_t blocked_row;
	/* A waking that came during its last run, if it describes a wait. */
	uint32_t early_waker;
	const struct stored_wait *early_wait;
	/* Of its last wait, if that outlasts a cut. The waker is as in a state. */
	struct sequel sequel;
};

const char *process_name(const struct names *names,
			 const struct process *process);

/* A task must match every member that is set. */
struct task_filter {
	GArray *pids; /* these processes or threads, and their descendants */
	const char *comm; /* a glob for the thread's or its process's name */
	char **cgroups;	  /* as from workload_globs() */
};

bool pids_contain(const GArray *pids, uint32_t pid);
bool filter_is_set(const struct task_filter *filter);

/* Applies a filter to the threads of one model, also while that is being loaded. */
struct matcher {
	const struct task_filter *filter;
	const struct names *names;
	GHashTable *
		shortcuts; /* from a process to an ancestor, past none that is listed */
	GPtrArray *path;
	GHashTable *cgroups; /* by name, whether it is wanted */
};

struct matcher matcher_begin(const struct task_filter *filter,
			     const struct names *names);
void matcher_end(struct matcher *matcher);
bool matcher_wants(struct matcher *matcher, const struct thread *thread);

#endif
