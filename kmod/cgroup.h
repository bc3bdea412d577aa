/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a task's cgroup, and lists all cgroups with their paths. */
#ifndef _RINGSIDE_CGROUP_H
#define _RINGSIDE_CGROUP_H

#include <linux/cgroup.h>

#include "compat/compat.h"
#include "compat/controllers.h"
#include "uapi/records.h"

/* In the unified hierarchy. Under RCU, or with preemption off. */
static inline struct cgroup *rs_task_cgroup(struct task_struct *task)
{
	return rs_dereference(task->cgroups)->dfl_cgrp;
}

static inline bool rs_cgroup_is_unified(const struct cgroup *cgroup)
{
	return cgroup->root == &cgrp_dfl_root;
}

/* NULL if the kernel lacks that controller. Under RCU, or with preemption off. */
static inline struct cgroup_subsys_state *rs_task_css(struct task_struct *task, int controller)
{
	return controller < RS_NO_CONTROLLER ?
	       rs_dereference(task->cgroups)->subsys[controller] : NULL;
}

/* NULL unless that controller is in a v1 hierarchy. Under RCU, or with preemption off. */
static inline struct cgroup *rs_task_legacy_cgroup(struct task_struct *task, int controller)
{
	struct cgroup_subsys_state *css = rs_task_css(task, controller);

	return css && !rs_cgroup_is_unified(css->cgroup) ? css->cgroup : NULL;
}

/* A task's place is known only through its controllers, which "name=systemd" lacks. */
static inline bool rs_cgroup_is_followed(const struct cgroup *cgroup)
{
	return rs_cgroup_is_unified(cgroup) || cgroup->root->subsys_mask;
}

/* Each hierarchy numbers its own cgroups. This is unique across them all. */
static inline u64 rs_cgroup_id(struct cgroup *cgroup)
{
	return (u64)cgroup->root->hierarchy_id << RINGSIDE_HIERARCHY_SHIFT | cgroup_id(cgroup);
}

/* A hierarchy of v1 goes by the number of its first controller, and the unified one by this. */
#define RS_UNIFIED		CGROUP_SUBSYS_COUNT

static inline int rs_cgroup_hierarchy(const struct cgroup *cgroup)
{
	return rs_cgroup_is_unified(cgroup) ? RS_UNIFIED : __ffs(cgroup->root->subsys_mask);
}

int rs_cgroup_for_each(int hierarchy, struct cgroup_subsys_state **last,
		       int (*visit)(struct cgroup *cgroup, const char *path, void *data),
		       void *data);

#endif
