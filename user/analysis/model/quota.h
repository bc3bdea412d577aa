/* SPDX-License-Identifier: GPL-2.0-only */
/* Of a wait for a CPU: which CPU that was, and how much of it a quota caused. */
#ifndef ANALYSIS_MODEL_QUOTA_H
#define ANALYSIS_MODEL_QUOTA_H

#include "analysis/model/model.h"

/* From @since on, the thread is in @cgroup as far as the CPU controller goes. */
void quota_join(struct thread *thread, uint32_t cgroup, int64_t since);
/* Once all is loaded: fills in the model's throttles, and each thread's quota. */
void quota_index(struct model *model);

/* The CPU that @wait ended on, or else began on; or -1. */
int cpu_after(const struct thread *thread, const struct span *wait);
/* How much of @wait, between @from and @to, the thread's cgroup was throttled. */
int64_t quota_held(const struct model *model, const struct thread *thread,
		   const struct span *wait, int64_t from, int64_t to);
/*
 * The path of the cgroup whose quota caused most of that: the thread's own at the
 * time, or an ancestor. 0 if none held it.
 */
uint32_t quota_holder(const struct model *model, const struct thread *thread,
		      const struct span *wait);

#endif
