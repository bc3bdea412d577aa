// SPDX-License-Identifier: GPL-2.0-only
/* Commands end, and can be killed, while no grace period does. */

#include "trials.h"

#define RCU "/sys/module/rcupdate/parameters"

static void stall(void *begun)
{
	/* Or it would keep the recording open. */
	closefrom(STDERR_FILENO + 1);
	must(stay_on(1));
	/* The module cannot take a page fault there. */
	*(volatile int *)begun = false;
	must(ioctl(open_pest(), PEST_STALL_RCU, begun));
}

/* The last probe that left a tracepoint makes the next wait for a grace period. */
static void start_another(void *starting)
{
	struct recording r = { .config = { .events = EVENTS("ringside/fsync"),
					   .ring_size = SMALLEST_RING } };

	recording_configure(&r);
	*(volatile bool *)starting = true;
	control_start(r.control, NULL);
	pause();
}

static uint64_t sum_of_heads(struct recording *r)
{
	uint64_t sum = 0;

	for (unsigned int cpu = 0; cpu < r->rings->cpus; cpu++)
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
			sum += ring_note_head(&r->rings->of[cpu][kind]) +
			       ring_lost(&r->rings->of[cpu][kind]);
	return sum;
}

static void end_in_a_stall(void)
{
	volatile bool *starting = shared_memory(sizeof(*starting));
	volatile int *begun = shared_memory(sizeof(*begun));
	struct recording r = {};
	pid_t staller, starter;
	uint64_t heads;

	recording_open(&r);
	recording_want_everything(&r);
	recording_configure(&r);
	recording_add_extras(&r);
	recording_start(&r);

	staller = spawn(stall, (void *)begun);
	await(*begun);
	recording_stop(&r);

	heads = sum_of_heads(&r);
	starter = spawn(start_another, (void *)starting);
	await(*starting);
	g_usleep(100000);
	check(sum_of_heads(&r) == heads, "the rings changed after the stop");
	slay(starter);

	recording_close(&r);
	check(!count_recordings(0), "a recording was left behind");
	check(unload_module("ringside") && errno == EWOULDBLOCK,
	      "the module is not busy while its probes may run");
	check(!has_ended(staller), "the stall ended too soon");
	finish(staller);
}

void try_stalls(unsigned int count)
{
	close(open_pest());
	must(stay_on(0));
	must(put(RCU, "rcu_cpu_stall_suppress", "1"));
	while (count--) {
		end_in_a_stall();
		await(!unload_module("ringside"));
		must(load_module("ringside"));
	}
	must(put(RCU, "rcu_cpu_stall_suppress", "0"));
}
