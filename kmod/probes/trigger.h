/* SPDX-License-Identifier: GPL-2.0-only */
/* Fires a trigger: a record that tells a flight recorder's reader to take a snapshot. */
#ifndef _RINGSIDE_PROBES_TRIGGER_H
#define _RINGSIDE_PROBES_TRIGGER_H

#include "probe.h"

void rs_trigger_fire(struct rs_tracer *tr, enum ringside_trigger_kind kind,
		     pid_t tid, u64 waited, const char *text);
/* Fires if @text matches a glob. @text is written to, and then restored. */
void rs_trigger_try_mark(struct rs_tracer *tr, char *text, size_t length);

#endif
