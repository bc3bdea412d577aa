/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _RINGSIDE_PROBES_MARKERS_H
#define _RINGSIDE_PROBES_MARKERS_H

#include "probe.h"

/* Writes the text of a mark command. */
void rs_write_mark(struct rs_tracer *tr, const char *text);

#endif
