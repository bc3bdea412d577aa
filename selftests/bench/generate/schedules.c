// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: generate EVENTS [herd|convoy THREADS] >TRACE
 * A schedule of 8 CPUs, half switches and half wakings. By default it is random:
 * 160 threads of 10 processes, each of which runs on any CPU. In the other two,
 * one thread wakes all the rest at once, again and again.
 */
#include <err.h>
#include <glib.h>
#include <stdbool.h>

#include "trace.h"

#define THREADS 160
#define THREADS_EACH 16
#define WAKER FIRST_TID
#define IDLE 0

static GRand *dice;
static long long events_left;

/* The time of the next event. */
static uint64_t tick(void)
{
	static uint64_t time = 1000000000;

	events_left--;
	return time += 1 + g_rand_int(dice) % 4000;
}

static enum object object_of(uint32_t tid)
{
	return tid % 2 ? CONNECTION : MUTEX;
}

static void run_at_random(void)
{
	uint32_t running[CPUS], asleep[THREADS - CPUS];

	for (uint32_t i = 0; i < THREADS; i++)
		*(i < CPUS ? &running[i] : &asleep[i - CPUS]) = FIRST_TID + i;
	trace_begin(THREADS, THREADS_EACH);

	while (events_left > 0) {
		unsigned int target = g_rand_int(dice) % CPUS;
		uint32_t *woken =
			&asleep[g_rand_int(dice) % G_N_ELEMENTS(asleep)];
		uint32_t previous = running[target];
		uint64_t time = tick();

		trace_waking(time, g_rand_int(dice) % CPUS, *woken,
			     object_of(*woken), target);
		trace_switch(tick(), target, object_of(previous), *woken);
		running[target] = *woken;
		*woken = previous;
	}
}

/* The waker has CPU 0 to itself. */
static unsigned int cpu_of(uint32_t tid)
{
	return 1 + tid % (CPUS - 1);
}

/* Each runs in its turn, and then waits for @object. The @last is left running. */
static void wake_all(uint32_t last, enum object object)
{
	trace_switch(tick(), 0, CONDITION, WAKER);
	for (uint32_t tid = WAKER + 1; tid <= last; tid++)
		trace_waking(tick(), 0, tid, CONDITION, cpu_of(tid));
	trace_switch(tick(), 0, CONDITION, IDLE);

	for (uint32_t tid = WAKER + 1; tid <= last; tid++)
		trace_switch(tick(), cpu_of(tid), object, tid);
	for (unsigned int cpu = 1; cpu < CPUS; cpu++)
		if (cpu != cpu_of(last))
			trace_switch(tick(), cpu, object, IDLE);
}

/* Each is woken by the one before it, so the waits nest as deep as they can. */
static void pass_the_mutex(uint32_t last)
{
	unsigned int cpu = cpu_of(last);

	for (uint32_t tid = WAKER + 1; tid < last; tid++) {
		trace_waking(tick(), cpu, tid, MUTEX, cpu);
		trace_switch(tick(), cpu, CONDITION, tid);
	}
}

static void run_in_rounds(uint32_t threads, bool is_convoy)
{
	uint32_t last = WAKER + threads;

	trace_begin(threads + 1, threads + 1);
	while (events_left > 0) {
		wake_all(last, is_convoy ? MUTEX : CONDITION);
		if (is_convoy)
			pass_the_mutex(last);
		trace_waking(tick(), cpu_of(last), WAKER, CONDITION, 0);
		trace_switch(tick(), cpu_of(last), CONDITION, IDLE);
	}
}

int main(int argc, char **argv)
{
	bool is_herd = argc == 4 && g_str_equal(argv[2], "herd");
	bool is_convoy = argc == 4 && g_str_equal(argv[2], "convoy");

	if (argc != 2 && !((is_herd || is_convoy) && atoi(argv[3]) >= CPUS))
		errx(2, "usage: generate EVENTS [herd|convoy THREADS] >TRACE");
	dice = g_rand_new_with_seed(1);
	events_left = atoll(argv[1]);

	if (argc == 2)
		run_at_random();
	else
		run_in_rounds(atoi(argv[3]), is_convoy);
	trace_end();
	return 0;
}
