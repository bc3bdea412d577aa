/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _RINGSIDE_PROBES_SCHED_H
#define _RINGSIDE_PROBES_SCHED_H

/* Writes a record that names the running task. */
void rs_write_running(void *tracer);

#endif
