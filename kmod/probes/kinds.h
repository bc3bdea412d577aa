/* SPDX-License-Identifier: GPL-2.0-only */
/* The trigger on a kind of wait. */
#ifndef _RINGSIDE_PROBES_KINDS_H
#define _RINGSIDE_PROBES_KINDS_H

#include "probe.h"

/* Fires, and returns true, if a rule matches the wait of @task, which is pinned. */
bool rs_kinds_try(struct rs_tracer *tr, struct task_struct *task, u64 waited, bool is_woken);

#endif
