/* SPDX-License-Identifier: GPL-2.0-only */
/* A thread pool that decodes a large machine's hot rings in parallel. */
#ifndef SOURCES_EVENTS_POOL_H
#define SOURCES_EVENTS_POOL_H

#include "sources/events/hot.h"

/* docs/performance.md works out how many busy CPUs a thread serves. */
#define POOL_CPUS_EACH 16
#define POOL_MAX 16

struct pool;

unsigned int pool_size(unsigned int cpus);

/* As hot_new(), with pool_size() @writers in place of @encoder's. */
struct pool *pool_new(struct rings *rings, struct tasks *tasks,
		      const struct plans *plans, struct smb_writer **writers,
		      const struct encoder *encoder,
		      enum hot_schedule schedule);
void pool_free(struct pool *pool);

/* For the caller's own thread, since the others work only inside pool_read(). */
struct hot *pool_reader(struct pool *pool, unsigned int cpu);

/* Whether enough records are waiting to be worth waking the threads. */
bool pool_is_needed(const struct pool *pool);
/* Writes a bundle from every CPU. The threads start at the first call. */
void pool_read(struct pool *pool);

void pool_restate(struct pool *pool, bool new_file, uint64_t time);
void pool_cover_since(struct pool *pool, uint64_t time);
uint64_t pool_cover_until(struct pool *pool, const struct cover *cover);
void pool_end(struct pool *pool);

#endif
