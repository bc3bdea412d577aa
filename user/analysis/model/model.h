/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One machine's part of a trace in memory, as tables of threads, processes, tracks and
 * slices. A track holds strips of spans. Once loaded, a model does not change.
 */
#ifndef ANALYSIS_MODEL_MODEL_H
#define ANALYSIS_MODEL_MODEL_H

#include <timeline_rows.pb.h>

#include "analysis/model/coverage.h"
#include "analysis/model/fates.h"
#include "analysis/model/tasks.h"
#include "analysis/model/waits.h"
#include "analysis/read/event.h"
#include "base/error.h"

/* A track's kind: the field of SphData that its rows are encoded as (rows.h). */
#define KIND(name) SphData_##name##_tag
#define BIN_NS 10000000

/* What strip_row.data means in a track's strips. */
enum track_form {
	FORM_SLICES,  /* a slice's id */
	FORM_RUNS,    /* a thread's id */
	FORM_STATES,  /* see states.h */
	FORM_TIMED,   /* its duration; one strip for each CPU */
	FORM_COUNTER, /* an index into the model's values */
	FORM_RATE,    /* the same; the next value is the interval */
	FORM_TABLE,   /* it has no strips */
};

/* Identifies a track. */
struct track_key {
	uint16_t kind;
	uint16_t form;
	int32_t cpu; /* or -1 */
	uint32_t name;
	uint32_t group;		 /* or 0 */
	struct process *process; /* of one that is not a thread's; or NULL */
	struct thread *thread;	 /* or NULL */
};

struct track {
	struct track_key key;
	uint32_t id; /* from 1 */
	uint32_t unit;
	struct strip *strips;
	unsigned int nr_strips;
	/*
	 * NULL, or a span for each BIN_NS in which slices began. Its data
	 * indexes three of the model's values: a sum or peak, a count, and the
	 * first slice's id.
	 */
	struct strip *bins;
	struct measure measures[MEASURES_MAX];
	unsigned int nr_measures;
	GArray *changes; /* of a heap, or NULL */

	/* Of a counter. */
	double least;
	double most;
	double total;	    /* the last reading, from which a rate grows */
	int64_t total_time; /* its time + 1, or 0 */
};

enum slice_sort {
	SLICE_PLAIN,
	SLICE_MARKER, /* a program's own, on its thread */
	SLICE_ASYNC,  /* a program's own; the value is its cookie */
	SLICE_SYSCALL,
	SLICE_FUNCTION, /* that was probed */
	SLICE_FAULT,
	SLICE_IRQ,     /* the code is 1 if it is a soft one */
	SLICE_RECLAIM, /* the value names the cgroup, as for DETOUR_RECLAIM */
	SLICE_DETOUR, /* a sample that stands for its value in ns; the code is its enum detour */
	SLICE_FSYNC,
	SLICE_REQUEST, /* to a block device; the value is its bytes */
	SLICE_THROTTLE,
	SLICE_WAIT,   /* off the CPU, with a stack */
	SLICE_SAMPLE, /* the value is its weight, and the name its timebase */
	SLICE_LOSS,   /* the value is the count */
	SLICE_MARK,
	SLICE_DERIVED, /* another view of its parent */
};

struct slice {
	int64_t start;
	int64_t end; /* negative if it is not seen to; see slice_end() */
	int64_t value;
	struct track *track;   /* or NULL */
	struct thread *thread; /* the idle task if there is none */
	uint32_t id;
	uint32_t name;
	uint32_t args;	 /* the first, or 0 */
	uint32_t stack;	 /* or 0 */
	uint32_t parent; /* that was open around it, or that it derives from */
	union {
		uint32_t link;	/* of a frame, the compositor's slice; or 0 */
		uint32_t lines; /* of a sample's or a wait's stack */
	};
	int16_t cpu;	/* or -1 */
	uint16_t level; /* its strip */
	uint8_t sort;
	uint8_t code; /* a phase, a severity or a tag, as its kind has it */
	bool began_earlier; /* than its file, so its start is only that file's */
};

struct slice_arg {
	uint32_t key : 30;
	uint32_t type : 2; /* enum value_type */
	uint32_t next;
	int64_t bits; /* the number, or the name of the text */
};

struct heap_usage {
	uint64_t allocated;
	uint64_t freed;
	uint64_t allocations;
	uint64_t frees;
};

struct heap_change {
	int64_t time;
	uint32_t stack;
	uint32_t lines;
	uint32_t heap; /* its name */
	bool is_mapping;
	struct heap_usage step;
	struct heap_usage total;
};

struct file_write {
	int64_t time;
	struct thread *thread;
	const uint32_t *path;
	uint64_t bytes;
};

/* What the recorder was asked to record, as far as the trace says. */
struct recorded {
	struct process *command;   /* or NULL */
	struct process *recorder;  /* or NULL */
	struct task_filter filter; /* the model owns its members */
};

/* Ids index these arrays. Entry 0 is unused, except as the idle task and the kernel. */
struct model {
	/* The models of all of the trace's machines, the host's first. They share the names. */
	GPtrArray *fleet;
	unsigned int index; /* in that */
	struct names *names;
	struct trace_facts facts;
	struct coverage coverage;
	GPtrArray *threads;
	GPtrArray *processes;
	GPtrArray *tracks;
	GHashTable *tracks_by_key;
	GPtrArray *slices; /* the trace's by their start, then derived ones */
	GArray *args;
	GArray *values;
	GArray *writes;
	GPtrArray *files;
	GPtrArray *waits;	      /* entry 0 says nothing */
	GPtrArray *objects;	      /* of those waits */
	GHashTable *throttles;	      /* for quota.c */
	struct strip *runs[CPUS_MAX]; /* by CPU, or NULL */
	const struct slice *trigger;  /* of a snapshot, or NULL */
	GPtrArray *other_triggers;    /* slices */
	GHashTable *cgroups; /* a set of the paths that any task was in */
	struct recorded recorded;
	struct fates fates;
	int64_t detour_step; /* see detours.h */
};

/* Adds an empty one to @fleet, which takes @names. Freeing any of them frees all that. */
struct model *model_new(GPtrArray *fleet, struct names *names);
void model_free(struct model *model);
/* The model of the machine that is called @name, or is "host" or has that id. */
struct model *fleet_find(const GPtrArray *fleet, const char *name,
			 GError **error);
/* Their names, between commas. */
char *fleet_list(const GPtrArray *fleet);

#define for_each_of(each, array, first)                                        \
	for (unsigned int each##_at = (first);                                 \
	     each##_at < (array)->len && ((each) = (array)->pdata[each##_at]); \
	     each##_at++)

static inline const char *model_text(const struct model *model, uint32_t name)
{
	return names_text(model->names, name);
}

static inline const char *machine_name(const struct model *model)
{
	return model_text(model, model->facts.machine.name);
}

static inline const struct model *model_of(const struct thread *thread)
{
	return thread->process->model;
}

static inline struct slice *model_slice(const struct model *model, uint32_t id)
{
	return model->slices->pdata[id];
}

static inline struct thread *model_thread(const struct model *model,
					  uint32_t id)
{
	return model->threads->pdata[id];
}

/* @data is that of any state. */
static inline const struct wait *state_wait(const struct model *model,
					    uint32_t data)
{
	return model->waits
		->pdata[state_is_waiting(state_in(data)) ? state_detail(data) :
							   0];
}

/* The name of the function that it is blocked in, or 0. */
static inline uint32_t state_function(const struct model *model, uint32_t data)
{
	return state_wait(model, data)->function;
}

static inline const double *model_values(const struct model *model,
					 uint32_t data)
{
	return &g_array_index(model->values, double, data);
}

/* NULL if it is of the machine as a whole. */
static inline struct process *track_process(const struct track *track)
{
	return track->key.thread ? track->key.thread->process :
				   track->key.process;
}

/* A new array, by thread id, of whether @filter wants each. */
bool *filter_apply(const struct task_filter *filter, const struct model *model);

/* Sets the entries of @root and of all that it forked, in an array by process id. */
void model_add_family(const struct model *model, bool *members,
		      const struct process *root);

/* Tracks are made as soon as they might be needed, so some stay empty. */
bool track_has_rows(const struct track *track);

/* Whether it is one of those that Perfetto's importer would have slices on. */
static inline bool track_has_slices(const struct track *track)
{
	return track->key.kind == KIND(process_func_data) ||
	       track->key.kind == KIND(irq_data);
}

/* Takes away its end: it is known to have lasted until @time, and no more. */
static inline void slice_cut(struct slice *slice, int64_t time)
{
	slice->end = -2 - MAX(time, slice->start);
}

/* A cut begins its older slices again at its start. */
static inline bool slice_began_before(const struct model *model,
				      const struct slice *slice, int64_t time)
{
	return slice->start < time || slice->began_earlier ||
	       (model->facts.restated && slice->start <= model->facts.restated);
}

/* For one with no end, the last time at which it is known to be open. */
static inline int64_t slice_end(const struct model *model,
				const struct slice *slice)
{
	if (slice->end >= 0)
		return slice->end;
	return slice->end == -1 ? MAX(model->facts.end, slice->start) :
				  -2 - slice->end;
}

#define slice_for_each_arg(arg, model, slice)                         \
	for (const struct slice_arg *arg = &g_array_index(            \
		     (model)->args, struct slice_arg, (slice)->args); \
	     arg != (void *)(model)->args->data;                      \
	     arg = &g_array_index((model)->args, struct slice_arg, arg->next))

struct value slice_arg_value(const struct model *model,
			     const struct slice_arg *arg);
/* These give 0 or "" if it has no such argument. */
int64_t slice_number(const struct model *model, const struct slice *slice,
		     const char *key);
const char *slice_text(const struct model *model, const struct slice *slice,
		       const char *key);

#endif
