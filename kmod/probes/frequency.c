// SPDX-License-Identifier: GPL-2.0-only
/* The frequencies of CPUs, and their limits. */

#include <linux/cpufreq.h>
#include <trace/events/power.h>

#include "probe.h"

RS_DEFINE_EVENT(cpu_frequency, TP_PROTO(unsigned int frequency, unsigned int cpu),
		TP_ARGS(frequency, cpu))
{
	record->state = frequency;
	record->cpu_id = cpu;
}

RS_DEFINE_EVENT(cpu_frequency_limits, TP_PROTO(struct cpufreq_policy *policy), TP_ARGS(policy))
{
	record->min_freq = policy->min;
	record->max_freq = policy->max;
	record->cpu_id = policy->cpu;
}
