/* SPDX-License-Identifier: GPL-2.0-only */
/* What ends a process or stops it: exits, signals, OOM kills and the freezer. */
#ifndef ANALYSIS_MODEL_FATES_H
#define ANALYSIS_MODEL_FATES_H

#include "analysis/model/tasks.h"

enum oom_scope {
	OOM_UNKNOWN,
	OOM_MACHINE, /* or some of its NUMA nodes */
	OOM_CGROUP,
};

/* What the trace does not say is 0 or NULL. */
struct oom_kill {
	int64_t time;
	struct process *victim;
	struct thread *allocator; /* whose request for memory could not be met */
	uint64_t resident;	  /* the victim's anonymous bytes */
	uint64_t limit;		  /* bytes that the cgroup or the machine has */
	uint32_t cgroup;	  /* the path of the one that was full */
	enum oom_scope scope;
};

enum fate_kind {
	FATE_UNKNOWN, /* it lives on, or the trace does not say */
	FATE_EXITED,
	FATE_SIGNALLED,
	FATE_OOM_KILLED,
};

struct fate {
	enum fate_kind kind;
	int64_t time; /* of its exit, or of the kill if the trace ends first */
	int exit_code;
	int signal;
	/* NULL if it is not known, or is the kernel, as for a bad access. */
	struct thread *sender;
	const struct oom_kill *oom_kill; /* or NULL */
};

/* A request that a process stop, or that a cgroup freeze. */
struct stop {
	int64_t time;
	struct thread
		*sender; /* NULL for the kernel, as for a terminal's Ctrl-Z */
	int signal;	 /* or 0 for the freezer */
	uint32_t cgroup; /* the path of the frozen one, or 0 */
};

struct fates {
	GPtrArray *oom_kills; /* by time */
	GHashTable *ends;     /* by process, its struct fate */
	GHashTable *stops;    /* by process, an array of struct stop by time */
	GHashTable *freezes;  /* the same, by the name of a cgroup */
};

void fates_init(struct fates *fates);
void fates_clear(struct fates *fates);

/* Never NULL. */
const struct fate *fate_of(const struct fates *fates,
			   const struct process *process);
/* What caused the thread's STATE_STOPPED that began at @time, or NULL. */
const struct stop *stop_find(const struct fates *fates,
			     const struct thread *thread, int64_t time);
/* The same for a wait in PLACE_FROZEN. */
const struct stop *freeze_find(const struct fates *fates,
			       const struct names *names,
			       const struct thread *thread, int64_t time);

#endif
