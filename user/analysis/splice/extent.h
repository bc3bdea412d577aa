/* SPDX-License-Identifier: GPL-2.0-only */
/* What time a trace covers, and the packets that say so at the two ends of a rewritten one. */
#ifndef ANALYSIS_SPLICE_EXTENT_H
#define ANALYSIS_SPLICE_EXTENT_H

#include "analysis/splice/parts.h"

struct cpu_extent {
	GArray *gaps;  /* in order and apart, from 0 to TIME_MAX */
	uint64_t lost; /* by the statistics */
};

struct extent {
	struct period span;   /* as the report gives it */
	int64_t kernel_start; /* earlier kernel events are no part of it */
	int64_t restated;     /* as in the facts */
	GArray *cpus;
	GByteArray *
		notices; /* the fields of FtraceStats that name missing events */
	bool has_wakings;
	bool resumes_in_step;
	bool is_counted; /* the recorder's count of events holds */
	uint64_t events;
};

void extent_init(struct extent *extent);
void extent_clear(struct extent *extent);
/* Adds it if need be. */
struct cpu_extent *extent_cpu(struct extent *extent, unsigned int cpu);

void extent_write_head(const struct extent *extent, struct period window,
		       struct outlet *outlet);
/*
 * @lost has the losses that were written, by CPU. With @is_whole no event was left
 * out, so the counts of the original stand.
 */
void extent_write_tail(const struct extent *extent, struct period window,
		       const uint64_t *lost, bool is_whole,
		       struct outlet *outlet);

#endif
