// SPDX-License-Identifier: GPL-2.0-only

#include <linux/glob.h>

#include "cgroup.h"
#include "probes/subtrees.h"

/* A slot that may be used again, but does not end its bucket. */
#define RS_REMOVED	U64_MAX

static u64 *find(const struct rs_subtrees *trees, u64 id)
{
	const u64 *slot = trees->ids[id % RS_SUBTREE_BUCKETS], *end = slot + RS_SUBTREE_WAYS;
	u64 held;

	for (; slot < end && (held = READ_ONCE(*slot)); slot++)
		if (held == id)
			return (u64 *)slot;
	return NULL;
}

static bool covers(const struct rs_subtrees *trees, struct cgroup *cgroup)
{
	for (; cgroup; cgroup = cgroup_parent(cgroup))
		if (find(trees, rs_cgroup_id(cgroup)))
			return true;
	return false;
}

bool rs_subtrees_have(const struct rs_subtrees *trees, struct task_struct *task)
{
	unsigned long left = READ_ONCE(trees->hierarchies);
	bool found = false;

	/* Newer kernels call probes with preemption on. */
	preempt_disable_notrace();
	for (; left && !found; left &= left - 1)
		found = covers(trees, __ffs(left) == RS_UNIFIED ? rs_task_cgroup(task) :
				      rs_task_legacy_cgroup(task, __ffs(left)));
	preempt_enable_notrace();
	return found;
}

static bool matches(const struct rs_subtrees *trees, const char *path)
{
	const char *glob = trees->globs;

	for (; glob < trees->globs + trees->globs_size; glob += strlen(glob) + 1)
		if (glob_match(glob, path))
			return true;
	return false;
}

/* The walk at the start can race with a mkdir, and then both may add the cgroup. */
void rs_subtrees_offer(struct rs_subtrees *trees, struct cgroup *cgroup, const char *path)
{
	u64 id = rs_cgroup_id(cgroup), *slot = trees->ids[id % RS_SUBTREE_BUCKETS];
	int way;

	if (!rs_cgroup_is_followed(cgroup) || covers(trees, cgroup) || !matches(trees, path))
		return;

	set_bit(rs_cgroup_hierarchy(cgroup), &trees->hierarchies);
	for (way = 0; way < RS_SUBTREE_WAYS; way++) {
		u64 held = READ_ONCE(slot[way]);

		if ((!held || held == RS_REMOVED) && cmpxchg64(&slot[way], held, id) == held)
			return;
	}
	atomic_inc(&trees->missed);
}

void rs_subtrees_remove(struct rs_subtrees *trees, struct cgroup *cgroup)
{
	u64 *slot;

	while ((slot = find(trees, rs_cgroup_id(cgroup))))
		WRITE_ONCE(*slot, RS_REMOVED);
}
