/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a task's cgroup, and lists all cgroups with their paths. */
#ifndef _RINGSIDE_CGROUP_H
#define _RINGSIDE_CGROUP_H

#include <linux/cgroup.h>

#include "compat/compat.h"

/* In the unified hierarchy. Under RCU, or with preemption off. */
static inline struct cgroup *rs_task_cgroup(struct task_struct *task)
{
	return rs_dereference(task->cgroups)->dfl_cgrp;
}

static inline bool rs_cgroup_is_unified(const struct cgroup *cgroup)
{
	return cgroup->root == &cgrp_dfl_root;
}

int rs_cgroup_for_each(struct cgroup_subsys_state **last,
		       int (*visit)(u64 id, const char *path, void *data),
		       void *data);

#endif
