/* SPDX-License-Identifier: GPL-2.0-only */
/* The cgroups that a filter selects: globs for their paths, and a set of those that match. */
#ifndef _RINGSIDE_PROBES_SUBTREES_H
#define _RINGSIDE_PROBES_SUBTREES_H

#include <linux/cache.h>
#include <linux/cgroup.h>

#include "uapi/netlink.h"

#define RS_SUBTREE_BUCKETS	1024
#define RS_SUBTREE_WAYS		8

/**
 * struct rs_subtrees - it holds no reference, since a cgroup's id is never reused
 * @hierarchies: a bit for each in which something has matched, by rs_cgroup_hierarchy()
 * @missed: how many cgroups have found their bucket full
 * @globs_size: how much of @globs is in use
 * @globs: each ends in a NUL
 * @ids: of the topmost cgroups that match. A bucket is one cache line, and ends at a 0.
 */
struct rs_subtrees {
	unsigned long hierarchies;
	atomic_t missed;
	unsigned int globs_size;
	char globs[RINGSIDE_CGROUP_GLOBS_SIZE];
	u64 ids[RS_SUBTREE_BUCKETS][RS_SUBTREE_WAYS] ____cacheline_aligned;
};

/* It only reads memory. */
bool rs_subtrees_have(const struct rs_subtrees *trees, struct task_struct *task);
/* Adds @cgroup if its @path matches. */
void rs_subtrees_offer(struct rs_subtrees *trees, struct cgroup *cgroup, const char *path);
void rs_subtrees_remove(struct rs_subtrees *trees, struct cgroup *cgroup);

#endif
