// SPDX-License-Identifier: GPL-2.0-only
/* What a filter has to follow. These write no record. */

#include <linux/cgroup.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "events.h"
#include "recording.h"

static struct rs_filter *filter_of(struct rs_recording *rec)
{
	return &rec->config.filter;
}

RS_DEFINE_PROBE(task_newtask, probe_newtask, void *rec, struct task_struct *task,
		u64 clone_flags)
{
	rs_filter_follow_fork(filter_of(rec), task);
}

static void probe_mkdir(void *rec, struct cgroup *cgroup, const char *path)
{
	rs_filter_follow_mkdir(filter_of(rec), cgroup, path);
}

/* A task that has run is a match, even if it caused no event. */
RS_DEFINE_PROBE(sched_switch, probe_switch, void *rec, bool preempt,
		struct task_struct *prev, struct task_struct *next,
		unsigned int prev_state)
{
	if (READ_ONCE(filter_of(rec)->unmatched) & RINGSIDE_FILTER_TASKS)
		rs_filter_passes(filter_of(rec));
}

struct rs_event rs_filter_events[] = {
	{ .name = RS_FILTER_EVENT, RS_PROBE(task_newtask, probe_newtask) },
	{ .name = RS_FILTER_EVENT, RS_PROBE(cgroup_mkdir, probe_mkdir) },
	{ .name = RS_FILTER_EVENT, RS_PROBE(sched_switch, probe_switch) },
	{}
};
