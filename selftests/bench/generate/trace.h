/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a schedule to standard output, in compact form and with its waits. */
#ifndef BENCH_GENERATE_TRACE_H
#define BENCH_GENERATE_TRACE_H

#include <stdint.h>

#define CPUS 8
#define FIRST_TID 1000

/* A process has one condition and one mutex, and each thread a connection. */
enum object {
	CONDITION,
	MUTEX,
	CONNECTION,
};

/* Threads are numbered from FIRST_TID, with @each of them in a process. */
void trace_begin(uint32_t threads, uint32_t each);
void trace_end(void);

/* Whatever runs on @cpu ends the wait of @tid, which will run on @target. */
void trace_waking(uint64_t time, unsigned int cpu, uint32_t tid,
		  enum object object, unsigned int target);
/* Whatever runs on @cpu waits for @object, and @next runs. */
void trace_switch(uint64_t time, unsigned int cpu, enum object object,
		  uint32_t next);

#endif
