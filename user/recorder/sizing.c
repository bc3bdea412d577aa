// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "recorder/drain.h"
#include "recorder/sizing.h"

#define TRIAL_US 250000
#define HEADROOM 2
#define RING_SIZE_DEFAULT (4U << 20)
#define RING_SIZE_CAP (256U << 20)
/* A block spans at most this long, however quiet its CPU is. */
#define BLOCK_SPAN_NS INT32_MAX

/* @size, or less if the rings of all CPUs would pass a sixteenth of the memory. */
static uint64_t affordable_ring_size(uint64_t size)
{
	uint64_t memory = sysconf(_SC_PHYS_PAGES) * getpagesize();
	uint64_t share = memory / 16 / sysconf(_SC_NPROCESSORS_CONF);

	return MIN(size, 1ULL << (g_bit_storage(share) - 1));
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

static bool fit_history(struct setup_config *config, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct control *control = control_open(error);
	struct setup_config trial = *config;
	uint64_t length = config->capture.flight.length, before, bytes, size;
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

		size = (uint64_t)((double)bytes * HEADROOM * (double)length /
				  (TRIAL_US * 1e3)) +
		       length / BLOCK_SPAN_NS * RINGSIDE_BLOCK_SIZE * 4;
		config->capture.ring_size =
			MAX(config->capture.ring_size,
			    MIN(size, affordable_ring_size(RING_SIZE_CAP)));
	}

	g_clear_pointer(&drain, drain_free);
	g_clear_pointer(&control, control_close);
	return ok;
}

bool choose_ring_size(struct setup_config *config, GError **error)
{
	config->capture.ring_size = affordable_ring_size(RING_SIZE_DEFAULT);
	return !config->capture.flight.length || fit_history(config, error);
}
