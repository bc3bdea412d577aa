// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "recorder/drain.h"
#include "recorder/sizing.h"

#define TRIAL_US 250000
#define HEADROOM 2
#define RING_SIZE_DEFAULT (4U << 20)
#define RING_SIZE_CAP (256U << 20)
/* A block spans at most this long, however quiet its CPU is. */
#define BLOCK_SPAN_NS INT32_MAX

/* The default holds some seconds of samples at up to this rate. */
#define SAMPLES_PER_SECOND 100
#define RING_SIZE_SAMPLING (32U << 20)

#define RING_SIZE_LEAST (128U << 10)
/* The program, the kernel's symbols and the module's tables; and what profiles add. */
#define FIXED_SIZE (10U << 20)
#define PROFILES_SIZE (16U << 20)

static uint64_t power_of_two_within(uint64_t size)
{
	return 1ULL << (g_bit_storage(size) - 1);
}

/* The room in its cgroup that a recording with such rings takes. */
static uint64_t memory_needed(const struct setup_config *config,
			      uint64_t ring_size)
{
	bool flight = config->capture.flight.length;
	bool profiles = profiles_anything(&config->profile);
	unsigned int needs =
		RINGSIDE_FOR_FILE_NAMES | (flight ? RINGSIDE_FOR_FLIGHT : 0) |
		(profiles ? RINGSIDE_FOR_PROFILES : 0) |
		(config->calls || config->probes ? RINGSIDE_FOR_CALLS : 0);
	uint64_t rings = 0;

	/* A snapshot copies the rings that hold the history. */
	for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
		rings += ringside_kind_size(ring_size, kind, needs) *
			 (flight && ringside_is_overwritten(kind) ? 2 : 1);

	/* A quarter is left for the tables that take a memory_share(). */
	return (rings * sysconf(_SC_NPROCESSORS_CONF) + FIXED_SIZE +
		(profiles ? PROFILES_SIZE : 0)) /
	       3 * 4;
}

/* @size, or less if the rings of all CPUs would pass a sixteenth of the memory. */
static uint64_t within_machine(uint64_t size)
{
	uint64_t memory = sysconf(_SC_PHYS_PAGES) * getpagesize();

	return MIN(size, power_of_two_within(memory / 16 /
					     sysconf(_SC_NPROCESSORS_CONF)));
}

/* The largest that leaves half of the cgroup's room to others, or else the least. */
static uint64_t within_cgroup(const struct setup_config *config, uint64_t size)
{
	uint64_t room = memory_limit().room, fixed = memory_needed(config, 0);
	uint64_t most = fixed + (room - MIN(fixed, room)) / 2;

	size = power_of_two_within(2 * size - 1);
	while (size > RING_SIZE_LEAST && memory_needed(config, size) > most)
		size /= 2;
	return size;
}

static bool check_fit(const struct setup_config *config, bool is_chosen,
		      GError **error)
{
	uint64_t size = power_of_two_within(2 * config->capture.ring_size - 1);
	struct memory_limit memory = memory_limit();

	return memory_needed(config, size) <= memory.room ||
	       fail_with(
		       error, ENOMEM,
		       "it needs %s of memory with %s rings, of %s on each of %ld CPUs, and the cgroup's limit of %s leaves %s; raise that%s",
		       format_size(memory_needed(config, size)).text,
		       is_chosen ? "the smallest" : "those",
		       format_size_option(size).text,
		       sysconf(_SC_NPROCESSORS_CONF),
		       format_size(memory.limit).text,
		       format_size(memory.room).text,
		       is_chosen ? "" : ", or lower -b");
}

/* The most that any ring has taken, as bytes of a hot ring. */
static uint64_t busiest_ring(const struct rings *rings)
{
	uint64_t most = 0;

	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++) {
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++) {
			const struct ring *ring = &rings->of[cpu][kind];

			if (ringside_is_overwritten(kind) && ring->size)
				most = MAX(most,
					   ring->shared->head *
						   rings->layout.ring_size /
						   ring->size);
		}
	}
	return most;
}

/* Raises @size to what the history needs. */
static bool fit_history(const struct setup_config *config, uint64_t *size,
			GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct control *control = control_open(error);
	struct setup_config trial = *config;
	uint64_t length = config->capture.flight.length, before, bytes, need;
	struct drain *drain = NULL;
	bool ok;

	trial.profile = (struct profile_config){};
	trial.capture.name = NULL;
	trial.capture.contact = CONTROL_TRIAL;
	if (control)
		drain = drain_new(control, &trial, warnings, error);
	ok = drain && drain_start(drain, error);
	if (ok) {
		before = busiest_ring(drain->setup.rings);
		g_usleep(TRIAL_US);
		bytes = busiest_ring(drain->setup.rings) - before;

		need = (uint64_t)((double)bytes * HEADROOM * (double)length /
				  (TRIAL_US * 1e3)) +
		       length / BLOCK_SPAN_NS * RINGSIDE_BLOCK_SIZE * 4;
		*size = MAX(*size, MIN(need, within_machine(RING_SIZE_CAP)));
	}

	g_clear_pointer(&drain, drain_free);
	g_clear_pointer(&control, control_close);
	return ok;
}

/* Samples pile up while a program's symbols and lines are read. */
static uint64_t default_size(const struct setup_config *config)
{
	uint64_t times =
		config->profile.timebase.frequency / SAMPLES_PER_SECOND;
	uint64_t size = MIN(RING_SIZE_DEFAULT * times, RING_SIZE_SAMPLING);

	/* With a profile, all of a CPU's rings take nearly four times that. */
	return MAX(within_machine(RING_SIZE_DEFAULT),
		   within_machine(4 * size) / 4);
}

bool choose_ring_size(struct setup_config *config, GPtrArray *warnings,
		      GError **error)
{
	uint64_t wanted = default_size(config);

	if (config->capture.ring_size)
		return check_fit(config, false, error);

	config->capture.ring_size = within_cgroup(config, wanted);
	if (!check_fit(config, true, error) ||
	    (config->capture.flight.length &&
	     !fit_history(config, &wanted, error)))
		return false;

	config->capture.ring_size = within_cgroup(config, wanted);
	if (config->capture.ring_size < wanted)
		g_ptr_array_add(
			warnings,
			g_strdup_printf(
				"each CPU's ring has only %s, to fit the cgroup's memory limit of %s",
				format_size_option(config->capture.ring_size)
					.text,
				format_size(memory_limit().limit).text));
	return true;
}
