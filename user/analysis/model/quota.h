/* SPDX-License-Identifier: GPL-2.0-only */
/* Of a wait for a CPU: which CPU that was, and how much of it a quota caused. */
#ifndef ANALYSIS_MODEL_QUOTA_H
#define ANALYSIS_MODEL_QUOTA_H

#include "analysis/model/model.h"

/* The track of the throttled cgroup that holds @thread, or NULL. Its name is the path. */
const struct track *quota_find(const struct model *model,
			       const struct thread *thread);
/* The CPU that @wait ended on, or else began on; or -1. */
int cpu_after(const struct thread *thread, const struct span *wait);
/* How much of @wait, between @from and @to, the thread's cgroup was throttled. */
int64_t quota_held(const struct model *model, const struct thread *thread,
		   const struct span *wait, int64_t from, int64_t to);

#endif
