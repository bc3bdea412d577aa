// SPDX-License-Identifier: GPL-2.0-only
/* Filters hold no reference: a process is a bit, and a cgroup is an id. */

#include <linux/bitmap.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <net/genetlink.h>

#include "cgroup.h"
#include "filter.h"
#include "probes/subtrees.h"

/* The list is in order of birth, so a parent comes before its children. */
static void select_descendants(struct rs_filter *filter)
{
	struct task_struct *task;

	if (!filter->processes)
		return;

	rcu_read_lock();
	for_each_process(task)
		if (pid_alive(task) &&
		    test_bit(rcu_dereference(task->real_parent)->tgid,
			     filter->processes))
			set_bit(task->tgid, filter->processes);
	rcu_read_unlock();
}

static int offer_cgroup(struct cgroup *cgroup, const char *path, void *trees)
{
	/* Removed cgroups linger in the tree. */
	if (cgroup->self.flags & CSS_ONLINE)
		rs_subtrees_offer(trees, cgroup, path);
	return 0;
}

static void select_cgroups(struct rs_subtrees *trees)
{
	int hierarchy;

	for (hierarchy = 0; trees && hierarchy <= RS_UNIFIED; hierarchy++) {
		struct cgroup_subsys_state *last = NULL;

		if (rs_cgroup_for_each(hierarchy, &last, offer_cgroup, trees))
			atomic_inc(&trees->missed);
		if (last)
			css_put(last);
	}
}

void rs_filter_refresh(struct rs_filter *filter)
{
	select_descendants(filter);
	select_cgroups(filter->cgroups);
}

u32 rs_filter_missed(const struct rs_filter *filter)
{
	return filter->cgroups ? atomic_read(&filter->cgroups->missed) : 0;
}

static void try_current(void *filter)
{
	rs_filter_passes(filter);
}

u32 rs_filter_finish(struct rs_filter *filter)
{
	/* A selected task may never have left its CPU. */
	if (READ_ONCE(filter->unmatched) & RINGSIDE_FILTER_TASKS)
		on_each_cpu(try_current, filter, true);
	if (filter->cgroups && !READ_ONCE(filter->cgroups->hierarchies))
		return READ_ONCE(filter->unmatched) | RINGSIDE_FILTER_CGROUPS;
	return READ_ONCE(filter->unmatched);
}

static int need_bitmap(unsigned long **bitmap, unsigned int bits)
{
	if (!*bitmap)
		*bitmap = kvcalloc(BITS_TO_LONGS(bits), sizeof(long),
				   GFP_KERNEL_ACCOUNT);
	return *bitmap ? 0 : -ENOMEM;
}

static int add_bit(unsigned long **bitmap, unsigned int bits, unsigned int bit)
{
	if (need_bitmap(bitmap, bits))
		return -ENOMEM;
	__set_bit(bit, *bitmap);
	return 0;
}

static int add_process(struct rs_filter *filter, const struct nlattr *attr,
		       struct netlink_ext_ack *extack)
{
	struct task_struct *task;
	pid_t tgid;

	rcu_read_lock();
	task = pid_task(find_vpid(nla_get_u32(attr)), PIDTYPE_PID);
	tgid = task ? task->tgid : 0;
	rcu_read_unlock();

	if (!tgid) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "no such process");
		return -ESRCH;
	}
	if (nla_type(attr) == RINGSIDE_A_PROCESS)
		return add_bit(&filter->processes, PID_MAX_LIMIT, tgid);

	filter->parent = tgid;
	return need_bitmap(&filter->processes, PID_MAX_LIMIT);
}

/* With @is_literal, no character of @text is a wildcard. */
static int add_glob(struct rs_filter *filter, const char *text, bool is_literal)
{
	struct rs_subtrees *trees;

	if (!filter->cgroups)
		filter->cgroups = kvzalloc(sizeof(*trees), GFP_KERNEL_ACCOUNT);
	trees = filter->cgroups;
	if (!trees)
		return -ENOMEM;

	do {
		bool is_escaped = is_literal && *text && strchr("*?[\\", *text);

		if (trees->globs_size + is_escaped >= sizeof(trees->globs))
			return -E2BIG;
		if (is_escaped)
			trees->globs[trees->globs_size++] = '\\';
		trees->globs[trees->globs_size++] = *text;
	} while (*text++);
	return 0;
}

static int add_cgroup(struct rs_filter *filter, const struct nlattr *attr,
		      struct netlink_ext_ack *extack)
{
	struct cgroup *cgroup = cgroup_get_from_path(nla_data(attr));
	int err = -ENOMEM;
	char *path;

	if (IS_ERR(cgroup)) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "no such cgroup");
		return PTR_ERR(cgroup);
	}

	path = kzalloc(RINGSIDE_CGROUP_PATH_MAX, GFP_KERNEL);
	if (path) {
		cgroup_path(cgroup, path, RINGSIDE_CGROUP_PATH_MAX);
		err = add_glob(filter, path, true);
	}
	kfree(path);
	cgroup_put(cgroup);
	return err;
}

static int add(struct rs_filter *filter, const struct nlattr *attr,
	       struct netlink_ext_ack *extack)
{
	switch (nla_type(attr)) {
	case RINGSIDE_A_PROCESS:
	case RINGSIDE_A_CHILDREN_OF:
		return add_process(filter, attr, extack);
	case RINGSIDE_A_CGROUP:
		return add_cgroup(filter, attr, extack);
	case RINGSIDE_A_CGROUP_GLOB:
		if (rs_glob_is_safe(nla_data(attr)))
			return add_glob(filter, nla_data(attr), false);
		NL_SET_ERR_MSG_ATTR(extack, attr, "a glob with [! needs Linux 6.12");
		return -EINVAL;
	case RINGSIDE_A_CPU:
		if (nla_get_u32(attr) < nr_cpu_ids)
			return add_bit(&filter->cpus, nr_cpu_ids, nla_get_u32(attr));
		NL_SET_ERR_MSG_ATTR(extack, attr, "no such CPU");
		return -ERANGE;
	case RINGSIDE_A_SYSCALL:
		return add_bit(&filter->syscalls, 2 * RS_NR_SYSCALLS,
			       nla_get_u32(attr));
	case RINGSIDE_A_SYSCALL_32:
		return add_bit(&filter->syscalls, 2 * RS_NR_SYSCALLS,
			       nla_get_u32(attr) + RS_NR_SYSCALLS);
	}
	return 0;
}

int rs_filter_init(struct rs_filter *filter, const struct nlmsghdr *request,
		   struct netlink_ext_ack *extack)
{
	const struct nlattr *attr;
	int rem, err;

	nlmsg_for_each_attr(attr, request, GENL_HDRLEN, rem) {
		err = add(filter, attr, extack);
		if (err == -ENOMEM)
			NL_SET_ERR_MSG(extack, "out of memory");
		if (err == -E2BIG)
			NL_SET_ERR_MSG_ATTR(extack, attr, "the cgroups' names take over 8 KiB");
		if (err)
			return err;
	}

	if (filter->processes || filter->cgroups || filter->cpus)
		filter->unmatched |= RINGSIDE_FILTER_TASKS;
	if (filter->syscalls)
		filter->unmatched |= RINGSIDE_FILTER_SYSCALLS;
	filter->active = filter->unmatched;

	/* Now too, so that the probe knows these processes when they fork. */
	rs_filter_refresh(filter);
	return 0;
}

void rs_filter_uninit(struct rs_filter *filter)
{
	kvfree(filter->processes);
	kvfree(filter->cgroups);
	kvfree(filter->cpus);
	kvfree(filter->syscalls);
}
