/* SPDX-License-Identifier: GPL-2.0-only */
/* What the scheduler's probes offer to the rest of the module. */
#ifndef _RINGSIDE_PROBES_SCHED_H
#define _RINGSIDE_PROBES_SCHED_H

/* Writes a record that names the running task. */
void rs_write_running(void *tracer);

#endif
