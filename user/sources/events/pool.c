// SPDX-License-Identifier: GPL-2.0-only
/*
 * While the threads work, their caller does nothing else. So the table of tasks
 * is constant, the arbiter locks itself, and one more lock covers the rest.
 */

#include "sources/events/pool.h"

/* Decoding this takes many times as long as waking a thread. */
#define WORTH_A_THREAD (256U << 10)

struct member {
	struct hot *hot;
	struct hot_share share;
};

struct pool {
	struct rings *rings;
	GMutex encoder_lock;
	/* Started when needed, so that a fork can come first. */
	GThread *threads[POOL_MAX - 1];
	unsigned int nr_threads;
	GAsyncQueue *due; /* members; or the pool itself, to end a thread */
	GAsyncQueue *done;
	unsigned int size;
	struct member members[];
};

unsigned int pool_size(unsigned int cpus)
{
	return CLAMP((cpus + POOL_CPUS_EACH - 1) / POOL_CPUS_EACH, 1, POOL_MAX);
}

struct hot *pool_reader(struct pool *pool, unsigned int cpu)
{
	const struct member *member = pool->members;

	while (cpu >= member->share.end)
		member++;
	return member->hot;
}

static uint64_t backlog(const struct pool *pool, const struct member *member)
{
	uint64_t size = 0;

	for (unsigned int cpu = member->share.first; cpu < member->share.end;
	     cpu++) {
		const struct ring *ring =
			&pool->rings->of[cpu][RINGSIDE_RING_HOT];

		size += ring->head - MIN(ring->tail, ring->head);
	}
	return size;
}

bool pool_is_needed(const struct pool *pool)
{
	uint64_t total = 0, most = 0;

	for (unsigned int i = 0; i < pool->size; i++) {
		uint64_t size = backlog(pool, &pool->members[i]);

		total += size;
		most = MAX(most, size);
	}
	return total - most >= WORTH_A_THREAD;
}

static void work(struct pool *pool, struct member *member)
{
	for (unsigned int cpu = member->share.first; cpu < member->share.end;
	     cpu++)
		hot_read(member->hot, cpu, false);
	g_async_queue_push(pool->done, member);
}

static void *serve(void *data)
{
	struct pool *pool = data;

	while ((data = g_async_queue_pop(pool->due)) != pool)
		work(pool, data);
	return NULL;
}

/* A machine that is in trouble may have none to give. */
static void start_threads(struct pool *pool)
{
	while (pool->nr_threads < pool->size - 1) {
		GThread *thread =
			g_thread_try_new("ringside-drain", serve, pool, NULL);

		if (!thread)
			return;
		pool->threads[pool->nr_threads++] = thread;
	}
}

void pool_read(struct pool *pool)
{
	struct member *member;

	start_threads(pool);
	for (unsigned int i = 0; i < pool->size; i++)
		g_async_queue_push(pool->due, &pool->members[i]);

	/* So no share waits for a thread that is missing, or has no CPU yet. */
	while ((member = g_async_queue_try_pop(pool->due)))
		work(pool, member);
	for (unsigned int i = 0; i < pool->size; i++)
		g_async_queue_pop(pool->done);
}

void pool_restate(struct pool *pool, bool new_file, uint64_t time)
{
	for (unsigned int i = 0; i < pool->size; i++)
		hot_restate(pool->members[i].hot, new_file, time);
}

void pool_cover_since(struct pool *pool, uint64_t time)
{
	for (unsigned int i = 0; i < pool->size; i++)
		hot_cover_since(pool->members[i].hot, time);
}

uint64_t pool_cover_until(struct pool *pool, const struct cover *cover)
{
	uint64_t furthest = 0;

	for (unsigned int i = 0; i < pool->size; i++) {
		uint64_t until = hot_cover_until(pool->members[i].hot, cover);

		furthest = MAX(furthest, until);
	}
	return furthest;
}

void pool_end(struct pool *pool)
{
	for (unsigned int i = 0; i < pool->size; i++)
		hot_end(pool->members[i].hot);
}

struct pool *pool_new(struct rings *rings, struct tasks *tasks,
		      const struct plans *plans, struct smb_writer **writers,
		      const struct encoder *encoder, enum hot_schedule schedule)
{
	unsigned int size = pool_size(rings->cpus);
	struct pool *pool =
		g_malloc0(sizeof(*pool) + size * sizeof(struct member));

	pool->rings = rings;
	pool->due = g_async_queue_new();
	pool->done = g_async_queue_new();
	pool->size = size;
	g_mutex_init(&pool->encoder_lock);

	for (unsigned int i = 0; i < size; i++) {
		struct member *member = &pool->members[i];
		struct encoder own = *encoder;

		own.writer = writers[i];
		member->share = (struct hot_share){
			.first = rings->cpus * i / size,
			.end = rings->cpus * (i + 1) / size,
			.lock = size > 1 ? &pool->encoder_lock : NULL,
		};
		member->hot = hot_new(rings, tasks, plans, &own, schedule,
				      member->share);
	}
	return pool;
}

void pool_free(struct pool *pool)
{
	for (unsigned int i = 0; i < pool->nr_threads; i++)
		g_async_queue_push(pool->due, pool);
	for (unsigned int i = 0; i < pool->nr_threads; i++)
		g_thread_join(pool->threads[i]);
	for (unsigned int i = 0; i < pool->size; i++)
		hot_free(pool->members[i].hot);
	g_async_queue_unref(pool->due);
	g_async_queue_unref(pool->done);
	g_mutex_clear(&pool->encoder_lock);
	g_free(pool);
}
