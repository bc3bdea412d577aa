// SPDX-License-Identifier: GPL-2.0-only
/* Android's sched_cpu_hotplug, from mainline's hotplug states. */

#include "probe.h"

RS_DEFINE_PROBE(probe_hotplug, HOT, TP_PROTO(unsigned int cpu, bool online),
		TP_ARGS(cpu, online))
{
	struct ringside_sched_cpu_hotplug *record;

	record = rs_ring_reserve_event(ring, RINGSIDE_REC_sched_cpu_hotplug, sizeof(*record));
	if (record) {
		record->affected_cpu = cpu;
		/* A step that fails later is rolled back, with a second event. */
		record->error = 0;
		record->status = online;
	}
}

RS_DEFINE_SOURCES(sched_cpu_hotplug, { .hotplug = probe_hotplug_guarded });
