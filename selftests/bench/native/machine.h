/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up machine, whose rings the module's own writer fills. */
#ifndef NATIVE_MACHINE_H
#define NATIVE_MACHINE_H

#include <semaphore.h>
#include <stdint.h>

/* Each CPU runs this many of its own, and wakes them at random. */
#define MACHINE_THREADS_EACH 20
#define MACHINE_FIRST_TID 1000

struct machine {
	void *cursors;
	void *map;
	sem_t wakeups;
	struct rs_rings *rings;
	uint32_t seed;
};

void machine_init(struct machine *machine, unsigned int cpus,
		  unsigned long ring_size);
/* Half wakings and half switches. */
void machine_run(struct machine *machine, unsigned int cpu, long events);

#endif
