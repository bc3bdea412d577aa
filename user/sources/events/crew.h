/* SPDX-License-Identifier: GPL-2.0-only */
/* Shares the hot rings of a large machine among threads, each with a sequence. */
#ifndef SOURCES_EVENTS_CREW_H
#define SOURCES_EVENTS_CREW_H

#include "sources/events/hot.h"

/* docs/performance.md works out how many busy CPUs a thread serves. */
#define CREW_CPUS_EACH 16
#define CREW_MAX 16

struct crew;

unsigned int crew_size(unsigned int cpus);

/* As hot_new(), with crew_size() @writers in place of @encoder's. */
struct crew *crew_new(struct rings *rings, struct tasks *tasks,
		      const struct plans *plans, struct smb_writer **writers,
		      const struct encoder *encoder, bool switches);
void crew_free(struct crew *crew);

/* For the caller's own thread, since the others work only inside crew_read(). */
struct hot *crew_reader(struct crew *crew, unsigned int cpu);

/* Whether enough lies below the noted heads to be worth waking threads. */
bool crew_is_needed(const struct crew *crew);
/* Writes a bundle from every CPU. The threads start at the first call. */
void crew_read(struct crew *crew);

void crew_restate(struct crew *crew, bool new_file, uint64_t time);
void crew_end(struct crew *crew);

#endif
