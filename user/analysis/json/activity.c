// SPDX-License-Identifier: GPL-2.0-only
/* One interval of a live recording, as JSON. */

#include "analysis/json/describe.h"

static json_t *describe_usage(const struct usage *usage)
{
	json_t *to = json_object(), *waits = json_object();

	if (usage->tid)
		json_put_number(to, "tid", usage->tid);
	if (usage->pid) {
		json_put_number(to, "pid", usage->pid);
		json_put_text(to, "process", usage->program);
	}
	json_put_text(to, "name", usage->name);
	json_put_text(to, "cgroup", usage->cgroup);
	json_put_number(to, "threads", usage->threads);
	json_put_number(to, "running_ns", usage->times[STEP_RUNNING]);
	json_put_number(to, "runnable_ns", usage->times[STEP_CPU]);
	json_put_number(to, "throttled_ns", usage->times[STEP_QUOTA]);
	json_put_number(to, "held_ns", usage->held);
	json_put_number(to, "unknown_ns", usage->times[STEP_UNKNOWN]);
	json_put_number(to, "worst_ns", usage->worst);
	if (usage->longest) {
		json_put_text(to, "cause", step_kind_name(usage->cause));
		json_put_text(to, "object", usage->object);
	}

	for (int cause = 0; cause < NR_STEP_KINDS; cause++)
		if (usage->times[cause] &&
		    (cause < STEP_ROOT || cause == STEP_FSYNC))
			json_put_number(waits, step_kind_name(cause),
					usage->times[cause]);
	json_put(to, "waits_ns", waits);
	return to;
}

json_t *describe_activity(const struct activity *activity,
			  const GPtrArray *usages, unsigned int top)
{
	json_t *to = json_object(), *rows = json_array();

	json_put_number(to, "duration_ns", activity->duration);
	json_put_number(to, "cpus", activity->cpus);
	json_put_number(to, "events", activity->events);
	json_put_number(to, "lost", activity->lost);
	json_put(to, "warnings", json_text_list(activity->warnings));
	for (unsigned int i = 0; i < MIN(usages->len, top); i++)
		json_array_append_new(rows, describe_usage(usages->pdata[i]));
	json_put(to, "rows", rows);
	json_put_number(to, "more_rows", usages->len - MIN(usages->len, top));
	return to;
}
