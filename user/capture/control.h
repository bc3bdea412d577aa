/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends the module its netlink commands. Each control owns at most one recording. */
#ifndef CAPTURE_CONTROL_H
#define CAPTURE_CONTROL_H

#include <stdint.h>

#include "base/error.h"
#include "uapi/triggers.h"

#define CONTROL_DEVICE "/dev/ringside"
#define CONTROL_SYSFS "/sys/module/ringside"
/* A brief trial recording gives this as its contact, and control_status() omits it. */
#define CONTROL_TRIAL "trial"

struct control;

/* The arrays hold uint32_t. A member that is NULL or 0 does not filter. */
struct capture_filter {
	GArray *pids;
	uint32_t children_of;
	char **workloads; /* see base/workload.h; a path is from the host's root */
	GArray *cpus;
	GArray *syscalls;
	GArray *syscalls_32;
};

struct capture_flight {
	uint64_t length; /* these two are in ns */
	uint64_t holdoff;
	GArray *rules; /* of struct ringside_rule, or NULL */
};

/* Sizes are in bytes. uapi/ringside.yaml has the meanings. */
struct capture_profile {
	uint32_t stack_size;
	uint64_t min_wait;
	uint32_t heap_interval;
	uint32_t heap_interval_max;
	uint32_t heap_tag;
};

/* As for perf_event_open(). With a frequency, the period is not used. */
struct capture_counter {
	uint32_t type;
	uint64_t config;
	uint32_t frequency;
	uint64_t period;
};

/* A kernel function, or else an instruction at an offset in an open file. */
struct capture_probe {
	const char *function;
	int fd;
	uint64_t offset;
	uint64_t semaphore; /* an offset too, or 0 */
};

struct capture_config {
	struct capture_profile profile;
	struct capture_flight flight;
	struct capture_filter filter;
	char **events; /* of the fast lane */
	uint64_t ring_size;
	const char *name;    /* or NULL */
	const char *contact; /* or NULL */
	uint64_t sched_text_start;
	uint64_t sched_text_end;
};

struct capture_layout {
	uint32_t id;
	uint32_t cpus;
	uint64_t ring_size;
	uint64_t cursor_size;
	uint64_t map_size;
};

/* One instant, in ns, as the host sees it: time namespaces do not apply. */
struct clocks {
	uint64_t realtime;
	uint64_t realtime_coarse;
	uint64_t monotonic;
	uint64_t monotonic_coarse;
	uint64_t monotonic_raw;
	uint64_t boottime;
	/* Of the recording, by the boot clock. Each is 0 until then. */
	uint64_t start_time;
	uint64_t stop_time;
};

/* The boot clock as far as the recording has seen it: it stands still at the stop. */
static inline uint64_t recorded_time(const struct clocks *now)
{
	return now->stop_time ?: now->boottime;
}

struct capture_outcome {
	uint32_t unmatched; /* enum ringside_filter */
	uint64_t elapsed;   /* ns for which the probes recorded */
};

/* What the kernel has kept from a recording. uapi/ringside.yaml has the meanings. */
struct withheld {
	bool disarmed;
	uint64_t throttled;
	uint32_t late_cpus;
	uint64_t triggers_held;
	uint64_t untimed;
	uint32_t cgroups_missed;
	char contested[256]; /* events that have a BPF program, between commas */
};

struct recording_status {
	uint32_t id;
	char name[RINGSIDE_NAME_MAX + 1];
	char contact[RINGSIDE_NAME_MAX + 1];
	enum ringside_recording_state state;
	uint32_t pid;
	uint32_t uid;
	uint64_t ring_size;
	uint64_t elapsed;
	uint64_t delivered;
	uint64_t lost;
	char **events; /* of the generic ones, only as many as fit in the reply */
	uint64_t flight;
	uint64_t covered; /* ns of history held; 0 until a ring has overwritten */
	uint32_t generic_events;
	char **modules;
	char *note;
	uint64_t ended; /* by the wall clock, in ns; or 0 */
};

/* What the module can list, and what a visitor gets for each item. */
enum capture_dump {
	DUMP_TASKS, /* struct ringside_task, and the time; leaders come first */
	DUMP_CGROUPS,	     /* the path, and the id */
	DUMP_LEGACY_CGROUPS, /* the same, for version 1 */
	DUMP_FILES,	     /* struct ringside_file */
	DUMP_MEMORY,	     /* struct ringside_memory */
	DUMP_MAPPINGS,	     /* struct ringside_mapping */
	DUMP_PIDS,     /* struct ringside_task, and its tid as we see it or 0 */
	DUMP_SLEEPERS, /* struct ringside_sleeper, and the time */
};

typedef void dump_visitor(const void *item, uint64_t number, void *data);

/* Fails with EACCES if more privilege would help. */
struct control *control_open(GError **error);
void control_close(struct control *control);

int control_device(const struct control *control);
const char *control_version(const struct control *control);
/* Whether the module's rings are the ones that this program reads. */
bool control_is_compatible(const struct control *control);

char **control_list(struct control *control, GError **error);
bool control_configure(struct control *control,
		       const struct capture_config *config,
		       struct capture_layout *layout, GError **error);
/* @id is from tracefs. */
bool control_add_event(struct control *control, uint32_t id, bool unfiltered,
		       bool trigger, GError **error);
bool control_add_counter(struct control *control,
			 const struct capture_counter *counter, GError **error);
/* @plans holds struct ringside_call_plan. */
bool control_plan_calls(struct control *control, const GArray *plans,
			GError **error);
bool control_add_probe(struct control *control, uint32_t id,
		       const struct capture_probe *probe, GError **error);
bool control_start(struct control *control, GError **error);
/* The kernel stops the recording in @duration ns, even if this process cannot. */
bool control_stop_after(struct control *control, uint64_t duration,
			GError **error);
bool control_stop(struct control *control, struct capture_outcome *outcome,
		  GError **error);
bool control_clocks(struct control *control, struct clocks *clocks,
		    GError **error);
bool control_check(struct control *control, struct withheld *withheld,
		   GError **error);
/* Others see it in the status, and still do if we die before it is cleared with "". */
bool control_note(struct control *control, const char *note, GError **error);

/* @visit may be NULL, and may not use @control. */
bool control_dump(struct control *control, enum capture_dump which,
		  dump_visitor *visit, void *data, GError **error);

/* These act on all recordings on the machine, not only on ours. */
GArray *control_status(struct control *control, GError **error);
/* Those that were closed while they had a note, oldest first. */
GArray *control_ended(struct control *control, GError **error);
bool control_hangup(struct control *control, uint32_t id, GError **error);
bool control_mark(struct control *control, const char *text, uint32_t *count,
		  GError **error);

#endif
