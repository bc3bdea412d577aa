// SPDX-License-Identifier: GPL-2.0-only
/* CPUs and modules that come and go, and a machine that sleeps. */

#include "trials.h"

#define POWER "/sys/power"

static unsigned int count_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

static void set_online(unsigned int cpu, bool online)
{
	g_autofree char *folder =
		g_strdup_printf("/sys/devices/system/cpu/cpu%u", cpu);

	must(put(folder, "online", "%d", online));
}

static void replug(unsigned int cpu)
{
	set_online(cpu, false);
	g_usleep(below(10000));
	set_online(cpu, true);
}

/* It goes as far as the firmware's door, with the clocks stopped for a second. */
static void suspend(void)
{
	int pest = open_pest();

	if (put(POWER, "pm_test", "core") < 0 ||
	    put(POWER, "mem_sleep", "deep") < 0)
		skip("this needs PM_DEBUG, and suspend to RAM");
	must(put("/sys/module/suspend/parameters", "pm_test_delay", "1"));

	must(ioctl(pest, PEST_SPARE_VIRTIO, 1));
	must(put(POWER, "state", "mem"));
	must(ioctl(pest, PEST_SPARE_VIRTIO, 0));
	must(put(POWER, "pm_test", "none"));
	close(pest);
}

static void start_and_close(void *data)
{
	while (!told_to_finish) {
		struct recording r = {};

		recording_open(&r);
		recording_want_anything(&r);
		recording_configure(&r);
		if (g_strv_contains((void *)r.config.events,
				    "ringside/mappings"))
			recording_add_extras(&r);
		recording_start(&r);
		recording_follow(&r);
		recording_close(&r);
		g_usleep(below(G_USEC_PER_SEC));
	}
}

static bool has_counter(struct recording *r, unsigned int cpu)
{
	uint64_t before;

	must(stay_on(cpu));
	recording_read(r);
	before = r->rings->of[cpu][RINGSIDE_RING_HOT].events;
	join(spawn(g_free, NULL));
	recording_read(r);
	return r->rings->of[cpu][RINGSIDE_RING_HOT].events > before;
}

/* Each CPU that leaves must be seen to, and must get its counters back. */
static void shake(unsigned int count, unsigned int (*move)(void))
{
	struct recording r = { .config = {
				       .events = EVENTS(
					       "sched/sched_cpu_hotplug"),
				       .ring_size = 1 << 20,
			       } };
	pid_t witness = start_witness();
	pid_t starter = spawn(start_and_close, NULL);
	unsigned int departures = 0;

	need_load();
	recording_configure(&r);
	insist(control_add_event(r.control,
				 event_id("sched/sched_process_fork"), true,
				 false, &error));
	recording_start(&r);

	while (count--) {
		departures += move();
		recording_read(&r);
	}
	check(r.census.of_type[RINGSIDE_REC_sched_cpu_hotplug] ==
		      2 * departures,
	      "%lu records of %u departures and returns",
	      r.census.of_type[RINGSIDE_REC_sched_cpu_hotplug], departures);

	finish(starter);
	finish(witness);
	for (unsigned int cpu = count_cpus(); cpu--;)
		await(has_counter(&r, cpu));
}

static unsigned int replug_one(void)
{
	replug(1 + below(count_cpus() - 1));
	return 1;
}

static unsigned int suspend_all(void)
{
	suspend();
	return count_cpus() - 1;
}

void try_hotplugs(unsigned int count)
{
	shake(count, replug_one);
}

void try_suspends(unsigned int count)
{
	shake(count, suspend_all);
}

/* Any step may find a module gone, and none may do worse than fail. */
static void record_pest(void *data)
{
	struct capture_config config = {
		.events = EVENTS("sched/sched_switch", "ringside/fsync"),
		.ring_size = SMALLEST_RING,
	};
	struct capture_layout layout;
	uint64_t id;

	for (; !told_to_finish; g_usleep(below(500000))) {
		struct control *control = control_open(NULL);

		if (!control)
			continue;
		insist(control_configure(control, &config, &layout, &error));
		if (read_number(TRACEFS "/events/pest/pest_text", "id", &id))
			control_add_event(control, id, true, false, NULL);
		insist(control_start(control, &error));
		g_array_unref(insist(control_status(control, &error)));
		control_close(control);
	}
}

static void hold_pest(void)
{
	struct recording r = { .config = {
				       .events = EVENTS("ringside/mappings"),
				       .ring_size = SMALLEST_RING,
			       } };

	recording_configure(&r);
	insist(control_add_event(r.control, event_id("pest/pest_text"), true,
				 false, &error));
	recording_start(&r);
	check(unload_module("ringside_pest") && errno == EWOULDBLOCK,
	      "a traced module is not held");
	check(unload_module("ringside") && errno == EWOULDBLOCK,
	      "a recording does not hold the module");
	recording_close(&r);
}

void try_reloads(unsigned int count)
{
	pid_t racer = spawn(record_pest, NULL);

	need_load();
	close(open_pest());
	while (count--) {
		hold_pest();
		/* With the traced module's counters still on their way out. */
		await(!unload_module("ringside"));
		must(load_module("ringside"));
		await(!unload_module("ringside_pest"));
		must(load_module("ringside_pest"));
	}
	finish(racer);
}
