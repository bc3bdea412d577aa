// SPDX-License-Identifier: GPL-2.0-only
/* The names of the cgroups, which a reader in a container cannot look up. */

#include <linux/slab.h>

#include "cgroup.h"

/* NULL if no hierarchy goes by that number. */
static struct cgroup_root *find_root(int hierarchy)
{
	struct cgroup *cgroup;

	if (hierarchy == RS_UNIFIED)
		return &cgrp_dfl_root;

	cgroup = rs_task_legacy_cgroup(current, hierarchy);
	return cgroup && rs_cgroup_is_followed(cgroup) && rs_cgroup_hierarchy(cgroup) == hierarchy ?
	       cgroup->root : NULL;
}

/*
 * Visits each cgroup of @hierarchy, parents first.
 * Until @visit fails, which may not sleep; a later call resumes at that cgroup.
 * @last starts as NULL, and holds a reference that the caller puts in the end.
 */
int rs_cgroup_for_each(int hierarchy, struct cgroup_subsys_state **last,
		       int (*visit)(struct cgroup *cgroup, const char *path, void *data),
		       void *data)
{
	char *path = kmalloc(RINGSIDE_CGROUP_PATH_MAX, GFP_KERNEL);
	struct cgroup_subsys_state *css = *last;
	struct cgroup_root *root;
	int err = 0;

	if (!path)
		return -ENOMEM;

	rcu_read_lock();
	root = css ? css->cgroup->root : find_root(hierarchy);
	while (root && (css = css_next_descendant_pre(css, &root->cgrp.self))) {
		if (!css_tryget(css))
			continue;

		/* A path that is too long is cut. */
		*path = '\0';
		cgroup_path(css->cgroup, path, RINGSIDE_CGROUP_PATH_MAX);
		err = visit(css->cgroup, path, data);
		if (err) {
			css_put(css);
			break;
		}
		if (*last)
			css_put(*last);
		*last = css;

		/* The reference keeps our place in a tree of any size. */
		rcu_read_unlock();
		cond_resched();
		rcu_read_lock();
	}
	rcu_read_unlock();

	kfree(path);
	return err;
}
