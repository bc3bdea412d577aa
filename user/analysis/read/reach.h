/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Works out how far each CPU's kernel events reach, and where they have gaps, from
 * what the bundles and the recorder's statistics say.
 */
#ifndef ANALYSIS_READ_REACH_H
#define ANALYSIS_READ_REACH_H

#include "analysis/read/timelines.h"

struct reach;

/* One bundle, with times on its own clock. */
struct bundle_note {
	uint32_t sequence;
	uint32_t cpu;
	const struct timeline *clock;
	struct proto bytes;
	int64_t first;	      /* its first event's time, or -1 */
	int64_t previous_end; /* or 0 */
	bool follows_loss;
	/* A count that grows whenever packets of its sequence may be missing. */
	const uint64_t *drops;
};

/* When the CPU's previous bundle ended, or 0. */
int64_t bundle_previous_end(struct proto bundle);

struct reach *reach_new(void);
void reach_free(struct reach *reach);

void reach_note_bundle(struct reach *reach, const struct bundle_note *bundle);
/* @clock is NULL if the packet has no time. */
void reach_note_kernel_stats(struct reach *reach, struct proto stats,
			     const struct timeline *clock, int64_t time);
void reach_note_service_stats(struct reach *reach, struct proto stats);
void reach_note_machine(struct reach *reach, struct proto system_info);
/* A packet could not be read, and may have been of any sequence. */
void reach_note_damage(struct reach *reach);

/*
 * Call this once the clocks are linked. Events before @since are not replayed.
 * Fills in what @facts says of coverage.
 */
void reach_finish(struct reach *reach, struct trace_facts *facts,
		  int64_t since);
/* Appends the gaps of @cpu to an array of periods, in no order. */
void reach_gaps(const struct reach *reach, unsigned int cpu, GArray *gaps);

#endif
