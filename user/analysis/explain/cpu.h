/* SPDX-License-Identifier: GPL-2.0-only */
/* Charges the time that a thread on the path spent on a CPU, or waiting for one. */
#ifndef ANALYSIS_EXPLAIN_CPU_H
#define ANALYSIS_EXPLAIN_CPU_H

#include "analysis/explain/path.h"

/* These take the frame's state, from @start up to the walk's time. */
void cpu_charge_run(struct walk *w, const struct frame *f, struct step *context,
		    int64_t start);
/* Of a run, only what reclaim, interrupts or the hypervisor took from it. */
void cpu_charge_thefts(struct walk *w, const struct frame *f,
		       struct step *context, int64_t start);
void cpu_charge_wait(struct walk *w, const struct frame *f,
		     struct step *context, int64_t start);

#endif
