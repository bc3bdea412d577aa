// SPDX-License-Identifier: GPL-2.0-only
/*
 * The frequencies of CPUs, and their limits. Each record also has the value before it, or
 * 0 in the first, since a flight recorder's earlier records may have been overwritten.
 */

#include <linux/cpufreq.h>
#include <trace/events/power.h>

#include "probe.h"

RS_DEFINE_PROBE(probe_frequency, HOT, TP_PROTO(unsigned int frequency, unsigned int cpu),
		TP_ARGS(frequency, cpu))
{
	u32 old = cpu < nr_cpu_ids ? xchg(&tr->frequencies[cpu].now, frequency) : 0;
	struct ringside_cpu_frequency *record;

	record = rs_ring_reserve_event(ring, RINGSIDE_REC_cpu_frequency, sizeof(*record));
	if (record) {
		record->state = frequency;
		record->cpu_id = cpu;
		record->old_state = old;
	}
}

/* The policy's lock is held. */
RS_DEFINE_PROBE(probe_limits, HOT, TP_PROTO(struct cpufreq_policy *policy), TP_ARGS(policy))
{
	struct rs_frequency *old = &tr->frequencies[policy->cpu];
	struct ringside_cpu_frequency_limits *record;

	record = rs_ring_reserve_event(ring, RINGSIDE_REC_cpu_frequency_limits, sizeof(*record));
	if (record) {
		record->min_freq = policy->min;
		record->max_freq = policy->max;
		record->cpu_id = policy->cpu;
		record->old_min_freq = old->min;
		record->old_max_freq = old->max;
	}
	old->min = policy->min;
	old->max = policy->max;
}

RS_DEFINE_SOURCES(cpu_frequency, RS_TRACEPOINT(cpu_frequency, probe_frequency));
RS_DEFINE_SOURCES(cpu_frequency_limits, RS_TRACEPOINT(cpu_frequency_limits, probe_limits));
