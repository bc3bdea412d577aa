/* SPDX-License-Identifier: GPL-2.0-only */
/* Records text from userspace: writes to trace_marker, and mark commands. */
#ifndef _RINGSIDE_PROBES_MARKERS_H
#define _RINGSIDE_PROBES_MARKERS_H

#include "probe.h"

/* Writes the text of a mark command. */
void rs_write_mark(struct rs_tracer *tr, const char *text);

#endif
