// SPDX-License-Identifier: GPL-2.0-only
/* CPUs entering and leaving idle states. */

#include <trace/events/power.h>

#include "probe.h"

RS_DEFINE_PROBE(probe_idle, HOT, TP_PROTO(unsigned int state, unsigned int cpu),
		TP_ARGS(state, cpu))
{
	struct ringside_idle *record = rs_ring_reserve(ring, RINGSIDE_REC_IDLE, sizeof(*record));

	if (record) {
		record->tid = current->pid;
		record->state = state;
		record->cpu = cpu;
	}
}

RS_DEFINE_SOURCES(cpu_idle, RS_TRACEPOINT(cpu_idle, probe_idle));
