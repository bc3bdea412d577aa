// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: replay stages
 *        replay CPUS EVENTS_A_SECOND SECONDS
 * Runs the ring's writer and the bridge on this machine, with no module, into
 * files in memory. Prints, as JSON, the CPU time of an event in each stage, or
 * what is lost when each of so many CPUs keeps up such a rate.
 */
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine.h"
#include "service/embedded.h"
#include "service/output.h"
#include "smb/arbiter.h"
#include "sources/events/pool.h"

#define RING_SIZE (4U << 20)
#define STAGE_CPUS 8
/* A quarter of a ring, which is when the bridge is woken. */
#define STAGE_EVENTS (RING_SIZE / 4 / 10)
#define STAGE_ROUNDS 25
#define BURST 1000

struct bridge {
	struct machine machine;
	struct rings *rings;
	struct output *output;
	struct smb_arbiter *arbiter;
	struct smb_writer *writers[POOL_MAX];
	struct pool *pool;

	double rate;
	double seconds;
	_Atomic bool over;
};

static double now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static struct tasks *make_tasks(unsigned int cpus)
{
	struct tasks *tasks = tasks_new();

	for (unsigned int i = 0; i < cpus * MACHINE_THREADS_EACH; i++) {
		struct ringside_task task = { .tid = MACHINE_FIRST_TID + i };

		g_snprintf(task.comm, sizeof(task.comm), "worker-%u", i);
		tasks_add(tasks, &task, 0);
	}
	return tasks;
}

static void build(struct bridge *b, unsigned int cpus)
{
	machine_init(&b->machine, cpus, RING_SIZE);
	b->rings = rings_wrap(&(struct capture_layout){ .cpus = cpus },
			      b->machine.cursors, b->machine.map);
	b->output = output_new(memfd_create("trace", 0), false);
	if (!b->output)
		err(1, "make a file");
	b->arbiter = smb_arbiter_new(embedded_new(b->output, 32, 32U << 10));

	for (unsigned int i = 0; i < pool_size(cpus); i++)
		b->writers[i] = smb_writer_new(NULL, 0, SMB_LAYOUT_1);
	b->pool = pool_new(b->rings, make_tasks(cpus), plans_new(), b->writers,
			   &(struct encoder){}, HOT_SWITCHES);
	pool_restate(b->pool, true, 0);
}

/* Until this, chunks are filled and thrown away. */
static void attach(struct bridge *b)
{
	for (unsigned int i = 0; i < pool_size(b->rings->cpus); i++)
		smb_writer_bind(b->writers[i], b->arbiter, EMBEDDED_BUFFER);
	pool_restate(b->pool, true, 0);
}

static void await_output(const struct bridge *b)
{
	while (output_status(b->output).waiting)
		g_usleep(100);
}

static void decode(struct bridge *b)
{
	rings_note_heads(b->rings, RINGSIDE_RING_HOT);
	for (unsigned int cpu = 0; cpu < b->rings->cpus; cpu++)
		hot_skip(pool_reader(b->pool, cpu), cpu, UINT64_MAX);
}

static void drain(struct bridge *b)
{
	rings_note_heads(b->rings, RINGSIDE_RING_HOT);
	while (pool_is_needed(b->pool)) {
		pool_read(b->pool);
		if (output_congested(b->output))
			await_output(b);
	}
	for (unsigned int cpu = 0; cpu < b->rings->cpus; cpu++)
		while (hot_read(pool_reader(b->pool, cpu), cpu, false))
			continue;
}

struct cost {
	double writer;
	double reader; /* its own thread */
	double all;    /* with the one that writes the file */
};

/* The best of several rounds. */
static struct cost measure(struct bridge *b, void (*read)(struct bridge *b))
{
	struct cost best = { G_MAXDOUBLE, G_MAXDOUBLE, G_MAXDOUBLE };
	long events = (long)STAGE_CPUS * STAGE_EVENTS;

	for (int round = 0; round < STAGE_ROUNDS; round++) {
		double start = now(CLOCK_THREAD_CPUTIME_ID), filled, all;

		for (unsigned int cpu = 0; cpu < STAGE_CPUS; cpu++)
			machine_run(&b->machine, cpu, STAGE_EVENTS);
		filled = now(CLOCK_THREAD_CPUTIME_ID);
		all = now(CLOCK_PROCESS_CPUTIME_ID);

		read(b);
		best.reader = fmin(best.reader,
				   (now(CLOCK_THREAD_CPUTIME_ID) - filled) /
					   (double)events);
		await_output(b);
		best.all = fmin(best.all, (now(CLOCK_PROCESS_CPUTIME_ID) -
					   all) / (double)events);
		best.writer =
			fmin(best.writer, (filled - start) / (double)events);
	}
	return best;
}

static void time_stages(struct bridge *b)
{
	struct cost decoded, encoded, filed;

	build(b, STAGE_CPUS);
	decoded = measure(b, decode);
	encoded = measure(b, drain);
	attach(b);
	filed = measure(b, drain);

	printf("{\"writer\":%.2f,\"decoder\":%.2f,\"encoder\":%.2f,\"service\":%.2f,"
	       "\"file\":%.2f,\"bridge\":%.2f,\"lost\":%" PRIu64 "}\n",
	       decoded.writer, decoded.reader, encoded.reader - decoded.reader,
	       filed.reader - encoded.reader, filed.all - filed.reader,
	       filed.all, rings_tally(b->rings).lost);
}

/* One thread stands for all CPUs, and never waits for the bridge. */
static void *keep_busy(void *data)
{
	struct bridge *b = data;
	double start = now(CLOCK_MONOTONIC);

	for (long done = 0; (double)done < b->rate * b->seconds;
	     done += BURST) {
		double early = start + (double)done / b->rate * 1e9 -
			       now(CLOCK_MONOTONIC);

		if (early > 0)
			g_usleep((gulong)(early / 1000));
		for (unsigned int cpu = 0; cpu < b->rings->cpus; cpu++)
			machine_run(&b->machine, cpu, BURST);
	}

	b->seconds = (now(CLOCK_MONOTONIC) - start) / 1e9;
	b->over = true;
	sem_post(&b->machine.wakeups);
	return NULL;
}

static void keep_up(struct bridge *b, unsigned int cpus)
{
	struct tally tally;
	GThread *thread;

	build(b, cpus);
	attach(b);
	thread = g_thread_new("machine", keep_busy, b);
	while (!b->over) {
		sem_wait(&b->machine.wakeups);
		while (!sem_trywait(&b->machine.wakeups))
			continue;
		drain(b);
	}
	g_thread_join(thread);
	drain(b);

	tally = rings_tally(b->rings);
	printf("{\"cpus\":%u,\"threads\":%u,\"seconds\":%.2f,\"events\":%" PRIu64
	       ",\"lost\":%" PRIu64 "}\n",
	       cpus, pool_size(cpus), b->seconds, tally.events, tally.lost);
}

int main(int argc, char **argv)
{
	static struct bridge bridge;

	if (argc == 2 && !strcmp(argv[1], "stages")) {
		time_stages(&bridge);
	} else if (argc == 4) {
		bridge.rate = atof(argv[2]);
		bridge.seconds = atof(argv[3]);
		keep_up(&bridge, atoi(argv[1]));
	} else {
		errx(2,
		     "usage: replay stages | replay CPUS EVENTS_A_SECOND SECONDS");
	}
	return 0;
}
