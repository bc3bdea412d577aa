/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder's tests want to know of a trace file. */
#ifndef UNIT_RECORDER_RIG_TRACE_H
#define UNIT_RECORDER_RIG_TRACE_H

#include <stdbool.h>
#include <stdint.h>

struct trace {
	uint64_t size;
	bool torn;  /* its last packet is cut */
	bool whole; /* its last packet says that the final flush succeeded */

	uint64_t calls;
	uint64_t first_call; /* by its first argument, like the last */
	uint64_t last_call;
	uint64_t gaps; /* calls that do not follow the one before */
	uint64_t lost;

	unsigned int processes;
	unsigned int sleepers;
	uint32_t recorder; /* the pids of the last subject */
	uint32_t command;
	unsigned int early_clocks; /* snapshots of them before the first call */
	uint64_t wall_offset;	   /* from the boot clock, as last written */
	unsigned int stats;	   /* FtraceStats packets */
};

/* Of the one file that @pattern matches. */
struct trace read_trace(const char *pattern);
/* @names are all that @pattern matches, sorted, with spaces between them. */
void assert_files(const char *pattern, const char *names);

#endif
