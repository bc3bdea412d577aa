/* SPDX-License-Identifier: GPL-2.0-only */
/* A bundle's switches and wakings as plain arrays, and the part of a bundle that lies in a period. */
#ifndef ANALYSIS_SPLICE_STEPS_H
#define ANALYSIS_SPLICE_STEPS_H

#include "analysis/splice/parts.h"

/* A switch or a waking. */
struct sched_step {
	int64_t time;
	uint32_t tid; /* that comes next, or is woken */
	int32_t prio;
	struct proto comm;
	uint64_t detail; /* a switch's state, or a waking's target */
	uint32_t flags;
	uint32_t wait;	   /* a reference */
	bool is_full;	   /* it is one of the bundle's events, not compact */
	uint32_t previous; /* the task that was running, if it is full */
};

/* One of a bundle's events. */
struct full_event {
	struct proto bytes;
	int64_t time;
	uint32_t tid;
	uint32_t tag;
	struct proto body;
};

/* The bundle that was read last. */
struct steps {
	struct proto bundle;
	uint64_t cpu;
	GArray *switches;
	GArray *wakings;
	GArray *events;
	struct period span; /* of all three; its start is TIME_MAX without any */
	uint64_t lost;
	struct period loss;

	int64_t latest; /* of all bundles, for a loss that has no time */
	GArray *comms;
	bool is_edited;
};

struct steps *steps_new(void);
void steps_free(struct steps *steps);
void steps_read(struct steps *steps, struct proto bundle);
/* Leaves out the first @count, which must be compact. */
void steps_drop_switches(struct steps *steps, unsigned int count);

/*
 * Writes what the bundle has in @period, but for its events and its coverage. A loss
 * keeps its share by time, which is added to @lost. Returns whether that is anything.
 */
bool steps_trim(const struct steps *steps, struct period period, GByteArray *to,
		uint64_t *lost);

/* Who a CPU last switched to. It outlasts the bundle. */
struct runner {
	bool is_known;
	int64_t since;
	uint32_t tid;
	int32_t prio;
	char comm[16];
};

extern const struct runner idle_runner;

struct runner runner_of(const struct sched_step *step);
/* A switch to @runner that leaves the task before it in @state. It borrows the name. */
struct sched_step runner_switch(const struct runner *runner, int64_t time,
				uint64_t state);
/* Puts out a bundle of made-up switches. */
void steps_make_up(struct outlet *outlet, unsigned int cpu,
		   const struct sched_step *switches, size_t count);

#endif
