// SPDX-License-Identifier: GPL-2.0-only
/* Applying a filter, and keeping it up to date. These probes write no record. */

#include <linux/nospec.h>
#include <trace/events/cgroup.h>
#include <trace/events/task.h>

#include "probe.h"
#include "probes/subtrees.h"

static void note_match(struct rs_filter *filter, enum ringside_filter which)
{
	if (READ_ONCE(filter->unmatched) & which)
		clear_bit(__ffs(which), &filter->unmatched);
}

static __always_inline bool selects_task(const struct rs_filter *filter, struct task_struct *task)
{
	if (filter->processes && test_bit(task->tgid, filter->processes))
		return true;
	return filter->cgroups ? rs_subtrees_have(filter->cgroups, task) : !filter->processes;
}

static bool selects_cpu(const struct rs_filter *filter, unsigned int cpu)
{
	return !filter->cpus || test_bit(cpu, filter->cpus);
}

bool rs_filter_selects(const struct rs_filter *filter, struct task_struct *task,
		       unsigned int cpu)
{
	return selects_cpu(filter, cpu) && selects_task(filter, task);
}

/* A task that was chosen is no bystander just because it is on another CPU now. */
bool rs_filter_is_bystander(const struct rs_filter *filter, struct task_struct *task)
{
	if (filter->processes || filter->cgroups)
		return !selects_task(filter, task);
	return !selects_cpu(filter, task_cpu(task));
}

static __always_inline bool passes(struct rs_filter *filter)
{
	if (!selects_cpu(filter, raw_smp_processor_id()) || !selects_task(filter, current))
		return false;

	note_match(filter, RINGSIDE_FILTER_TASKS);
	return true;
}

bool rs_filter_passes(struct rs_filter *filter)
{
	return passes(filter);
}

static __always_inline bool selects_syscall(const struct rs_filter *filter, unsigned long id,
					    bool is_32_bit)
{
	return !filter->syscalls ||
	       (id < RS_NR_SYSCALLS &&
		test_bit(array_index_nospec(id, RS_NR_SYSCALLS) + is_32_bit * RS_NR_SYSCALLS,
			 filter->syscalls));
}

bool rs_filter_selects_exit(const struct rs_filter *filter, unsigned long id, bool is_32_bit)
{
	return selects_syscall(filter, id, is_32_bit) && selects_task(filter, current);
}

bool rs_filter_passes_syscall(struct rs_filter *filter, unsigned long id,
			      bool is_32_bit)
{
	if (!selects_syscall(filter, id, is_32_bit) || !passes(filter))
		return false;

	note_match(filter, RINGSIDE_FILTER_SYSCALLS);
	return true;
}

/* Clearing matters too: the child's tgid may have been a selected process's. */
RS_DEFINE_COMPAT_PROBE(task_newtask, follow_fork, IDENTITY,
		       TP_PROTO(struct task_struct *child, u64 clone_flags),
		       TP_ARGS(child, clone_flags))
{
	struct rs_filter *filter = &tr->config.filter;

	if (filter->processes && thread_group_leader(child))
		assign_bit(child->tgid, filter->processes,
			   current->tgid == filter->parent ||
			   test_bit(current->tgid, filter->processes));
}

RS_DEFINE_PROBE(follow_mkdir, IDENTITY,
		TP_PROTO(struct cgroup *cgroup, const char *path), TP_ARGS(cgroup, path))
{
	if (tr->config.filter.cgroups)
		rs_subtrees_offer(tr->config.filter.cgroups, cgroup, path);
}

RS_DEFINE_PROBE(follow_rmdir, IDENTITY,
		TP_PROTO(struct cgroup *cgroup, const char *path), TP_ARGS(cgroup, path))
{
	if (tr->config.filter.cgroups)
		rs_subtrees_remove(tr->config.filter.cgroups, cgroup);
}

RS_DEFINE_SOURCES(filter, RS_TRACEPOINT(task_newtask, follow_fork),
		  RS_TRACEPOINT(cgroup_rmdir, follow_rmdir),
		  RS_TRACEPOINT(cgroup_mkdir, follow_mkdir));
