/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _RINGSIDE_PROBES_SCHED_H
#define _RINGSIDE_PROBES_SCHED_H

#include "probe.h"

/* Every event that follows switches has this source, and they all share one probe. */
#define RS_SWITCH_SOURCE	{ .tracepoint_name = "sched_switch", .choose = rs_choose_switch }

void *rs_choose_switch(const struct rs_config *config);
/* Writes a record that names the running task. */
void rs_write_running(void *tracer);

#endif
