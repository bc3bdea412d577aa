/* SPDX-License-Identifier: GPL-2.0-only */
/* Fires the triggers of waits, fsyncs and slices that have not ended, and may never. */
#ifndef _RINGSIDE_OVERDUE_H
#define _RINGSIDE_OVERDUE_H

#include "probe.h"

#define RS_OVERDUE_PERIOD_NS	NSEC_PER_SEC

/* For the worker, once in each period. Returns false if the recording times nothing. */
bool rs_overdue_scan(struct rs_tracer *tr);

#endif
