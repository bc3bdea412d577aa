/* SPDX-License-Identifier: GPL-2.0-only */
/* What the reader makes of a trace: plain events, with every id looked up. */
#ifndef ANALYSIS_READ_EVENT_H
#define ANALYSIS_READ_EVENT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/wall.h"

/* Times are kept from 0 to this, so that no sum of a few overflows. */
#define TIME_MAX (INT64_MAX / 4)

#define CPUS_MAX 4096

/* A kernel event's field of flags, and its bits that mean a hard or a soft interrupt. */
#define COMMON_FLAGS 5
#define IN_INTERRUPT 0x18
#define IN_SOFTIRQ 0x10

/* What Ringside was asked to record. Each is 0 or NULL if the trace does not say. */
struct trace_subject {
	uint32_t recorder; /* pids */
	uint32_t command;
	GArray *pids;
	uint32_t cgroup; /* names */
	uint32_t comm;
	GHashTable *matched; /* a set of the paths that @cgroup came to */
	uint32_t host;
	uint32_t boot_id;
};

/* Something that was asked for and that the trace lacks. The texts are the names'. */
struct omission {
	const char *cause;
	const char *message; /* "" in a redacted trace */
};

/* What a task is called in one of the pid namespaces that it is in. */
struct inner_id {
	uint32_t namespace; /* its inode; 0 for a thread, which has its process's */
	uint32_t level;	    /* from 0, for the one below the host's */
	uint32_t inner;
	uint32_t tid; /* the host's */
	uint32_t pid;
};

struct period {
	int64_t start;
	int64_t end;
};

/* One of those that a trace is of. The host is the one that traced ran on. */
struct machine {
	uint32_t id; /* as traced numbers them; the host has 0 */
	uint32_t name;
	/* How far its times may be off the host's; -1 if they are on a clock of its own. */
	int64_t clock_error;
};

struct trace_facts {
	uint32_t release; /* the kernel's, or 0 */
	uint32_t architecture;
	struct machine machine;
	unsigned int cpus;
	bool has_switches;
	bool has_wakings;
	bool is_stated; /* the recorder says what time each CPU's data covers */
	bool has_end;	/* it says at least when the last of them ends */
	bool is_cut;	/* the file ends before the recording did */
	bool counts_losses;   /* so where none is marked, no event is missing */
	bool resumes_in_step; /* it says who is running as each gap ends */
	bool is_summed_up;    /* it gives the trace's end and count of events */
	bool is_rewritten; /* it was cut or joined, and gives its end in any case */
	uint64_t lost;	   /* events, by the kernel's last statistics */
	bool is_redacted;
	int64_t restated; /* in a cut, slices that begin up to here are older */
	GPtrArray *warnings;
	/* Once it is loaded, so many of the first warnings tell of missing data. */
	unsigned int nr_flaws;
	GPtrArray *omissions; /* by cause */
	GTree *unread;	      /* by kind, how much the reader has passed over */
	struct trace_subject subject;
	struct wall_clock wall;
	GArray *inner_ids; /* in the file's order, or NULL */

	/* Unless the recorder gives them, these grow during the replay. @start is -1 until it is known. */
	int64_t start;
	int64_t end;
	uint64_t events;
};

void trace_facts_clear(struct trace_facts *facts);
/* After the replay: a warning that names all that was passed over, or NULL. */
char *trace_facts_unread(const struct trace_facts *facts);

enum value_type {
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_REAL,
	VALUE_TEXT,
};

struct value {
	const char *key;
	enum value_type type;
	union {
		int64_t number;
		double real;
		const char *text;
	};
};

/* A track that the trace describes, with what it inherits from its parents. */
struct origin {
	uint32_t name;
	uint32_t group; /* the name of its outermost parent, or 0 */
	uint32_t unit;
	uint32_t pid;
	uint32_t tid;
	bool is_task; /* it is that thread's or process's own track */
};

/* The comments name the values that each type carries; see event_value(). */
enum event_type {
	EVENT_SWITCH,
	EVENT_WAKING,
	EVENT_KERNEL, /* any other event of the kernel's */
	EVENT_LOSS,   /* count; for kernel events, gap_ns up to this time */

	/* These four are metadata, which does not set the trace's bounds. */
	EVENT_PROCESS, /* maybe label, program, cmdline, ppid, uid, is_kthread, was_forked */
	EVENT_THREAD,  /* name */
	EVENT_SLEEPER, /* only its wait; without one, its state is unknown */
	EVENT_INODE,   /* dev, ino and path */

	EVENT_POLL, /* such as meminfo, cpu, disk, or a process's memory */
	EVENT_BEGIN,
	EVENT_END,
	EVENT_INSTANT,
	EVENT_COUNTER, /* value */
	EVENT_SAMPLE,  /* timebase and weight */
	EVENT_HEAP, /* heap; allocated, freed, allocations and frees, as totals */
};

/* The fields of a switch or a waking. */
struct sched_event {
	uint32_t tid; /* that comes next, or is woken */
	uint32_t comm;
	/* A switch's prev_comm, or 0 if the last switch was to that task. */
	uint32_t own_comm;
	int32_t prio;
	uint32_t state; /* that a switch leaves its task in, as the kernel had it */
	int32_t target;	 /* a waking's CPU */
	bool in_irq;	 /* a waking's */
	bool in_softirq; /* and in no hard one */
	/* The event's tid was not recorded, but taken from the last switch. */
	bool is_implied;
};

/* How a wait ended that outlasts a cut. All of it is 0 if the trace does not say. */
struct sequel {
	int64_t woken_at;
	int64_t waker_end; /* or 0 */
	uint32_t waker;	   /* a tid */
	bool in_irq;
};

/* An event is valid only during the callback that receives it. */
struct trace_event {
	int64_t time;
	enum event_type type;
	int32_t cpu;   /* or -1 */
	uint32_t tid;  /* or 0, which is also the idle task */
	bool is_early; /* from before every CPU was covered */
	struct sched_event sched;
	/* Of a switch's outgoing task, a waking's target or a sleeper; or NULL. */
	const struct stored_wait *wait;

	/* The rest is not set for a switch or a waking. */
	uint32_t pid; /* or 0 if the event does not say */
	const char *name;
	const char *category;
	bool is_generic; /* a kernel event with no type of its own */
	const struct origin *origin; /* or NULL */
	/* With no origin: its end has the same scope and cookie. */
	bool is_async;
	bool is_global; /* that end may come from another process */
	const char *scope;
	const char *track; /* the name of its track, if that is not its own */
	int64_t cookie;
	bool is_complete; /* it began with its length, so its end closes no other */
	int64_t length;
	uint32_t stack;	      /* a callsite, or 0 */
	uint32_t lines;	      /* of that stack */
	uint64_t generation;  /* with the cookie, tells a heap's totals apart */
	struct sequel sequel; /* of a sleeper */
	GArray *values;
};

/* These give NULL, 0 or "" if the event has no such value of that type. */
const struct value *event_value(const struct trace_event *event,
				const char *key);
int64_t event_number(const struct trace_event *event, const char *key);
const char *event_text(const struct trace_event *event, const char *key);
double value_real(const struct value *value);

/* Larger ones are addresses or masks, and readers of JSON would round them. */
static inline bool value_prints_as_hex(const struct value *value)
{
	return value->type == VALUE_UNSIGNED &&
	       (uint64_t)value->number > 1ULL << 53;
}

static inline bool event_describes(const struct trace_event *event)
{
	return event->type >= EVENT_PROCESS && event->type <= EVENT_INODE;
}

#define event_for_each_value(each, event)                              \
	for (const struct value *each = (void *)(event)->values->data; \
	     each != (struct value *)(void *)(event)->values->data +   \
			     (event)->values->len;                     \
	     each++)

#endif
