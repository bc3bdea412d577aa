// SPDX-License-Identifier: GPL-2.0-only
/*
 * While the threads work, their caller does nothing else. So the table of tasks
 * is constant, the arbiter locks itself, and one more lock covers the rest.
 */

#include "sources/events/crew.h"

/* Decoding this takes many times as long as waking a thread. */
#define WORTH_A_THREAD (256U << 10)

struct member {
	struct hot *hot;
	struct hot_share share;
};

struct crew {
	struct rings *rings;
	GMutex encoder_lock;
	/* Started when needed, so that a fork can come first. */
	GThread *threads[CREW_MAX - 1];
	unsigned int nr_threads;
	GAsyncQueue *due; /* members; or the crew itself, to end a thread */
	GAsyncQueue *done;
	unsigned int size;
	struct member members[];
};

unsigned int crew_size(unsigned int cpus)
{
	return CLAMP((cpus + CREW_CPUS_EACH - 1) / CREW_CPUS_EACH, 1, CREW_MAX);
}

struct hot *crew_reader(struct crew *crew, unsigned int cpu)
{
	const struct member *member = crew->members;

	while (cpu >= member->share.end)
		member++;
	return member->hot;
}

static uint64_t backlog(const struct crew *crew, const struct member *member)
{
	uint64_t size = 0;

	for (unsigned int cpu = member->share.first; cpu < member->share.end;
	     cpu++) {
		const struct ring *ring =
			&crew->rings->of[cpu][RINGSIDE_RING_HOT];

		size += ring->head - MIN(ring->tail, ring->head);
	}
	return size;
}

bool crew_is_needed(const struct crew *crew)
{
	uint64_t total = 0, most = 0;

	for (unsigned int i = 0; i < crew->size; i++) {
		uint64_t size = backlog(crew, &crew->members[i]);

		total += size;
		most = MAX(most, size);
	}
	return total - most >= WORTH_A_THREAD;
}

static void work(struct crew *crew, struct member *member)
{
	for (unsigned int cpu = member->share.first; cpu < member->share.end;
	     cpu++)
		hot_read(member->hot, cpu, false);
	g_async_queue_push(crew->done, member);
}

static void *serve(void *data)
{
	struct crew *crew = data;

	while ((data = g_async_queue_pop(crew->due)) != crew)
		work(crew, data);
	return NULL;
}

/* A machine that is in trouble may have none to give. */
static void start_threads(struct crew *crew)
{
	while (crew->nr_threads < crew->size - 1) {
		GThread *thread =
			g_thread_try_new("ringside-drain", serve, crew, NULL);

		if (!thread)
			return;
		crew->threads[crew->nr_threads++] = thread;
	}
}

void crew_read(struct crew *crew)
{
	struct member *member;

	start_threads(crew);
	for (unsigned int i = 0; i < crew->size; i++)
		g_async_queue_push(crew->due, &crew->members[i]);

	/* So no share waits for a thread that is missing, or has no CPU yet. */
	while ((member = g_async_queue_try_pop(crew->due)))
		work(crew, member);
	for (unsigned int i = 0; i < crew->size; i++)
		g_async_queue_pop(crew->done);
}

void crew_restate(struct crew *crew, bool new_file, uint64_t time)
{
	for (unsigned int i = 0; i < crew->size; i++)
		hot_restate(crew->members[i].hot, new_file, time);
}

void crew_end(struct crew *crew)
{
	for (unsigned int i = 0; i < crew->size; i++)
		hot_end(crew->members[i].hot);
}

struct crew *crew_new(struct rings *rings, struct tasks *tasks,
		      const struct plans *plans, struct smb_writer **writers,
		      const struct encoder *encoder, bool switches)
{
	unsigned int size = crew_size(rings->cpus);
	struct crew *crew =
		g_malloc0(sizeof(*crew) + size * sizeof(struct member));

	crew->rings = rings;
	crew->due = g_async_queue_new();
	crew->done = g_async_queue_new();
	crew->size = size;
	g_mutex_init(&crew->encoder_lock);

	for (unsigned int i = 0; i < size; i++) {
		struct member *member = &crew->members[i];
		struct encoder own = *encoder;

		own.writer = writers[i];
		member->share = (struct hot_share){
			.first = rings->cpus * i / size,
			.end = rings->cpus * (i + 1) / size,
			.lock = size > 1 ? &crew->encoder_lock : NULL,
		};
		member->hot = hot_new(rings, tasks, plans, &own, switches,
				      member->share);
	}
	return crew;
}

void crew_free(struct crew *crew)
{
	for (unsigned int i = 0; i < crew->nr_threads; i++)
		g_async_queue_push(crew->due, crew);
	for (unsigned int i = 0; i < crew->nr_threads; i++)
		g_thread_join(crew->threads[i]);
	for (unsigned int i = 0; i < crew->size; i++)
		hot_free(crew->members[i].hot);
	g_async_queue_unref(crew->due);
	g_async_queue_unref(crew->done);
	g_mutex_clear(&crew->encoder_lock);
	g_free(crew);
}
