/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Prints the model and the analysis's results as JSON, for the verbs and for the
 * page. Names take the place of ids, and times count from the trace's start.
 */
#ifndef ANALYSIS_JSON_DESCRIBE_H
#define ANALYSIS_JSON_DESCRIBE_H

#include "analysis/live/activity.h"
#include "analysis/report/calls.h"
#include "analysis/report/costs.h"
#include "analysis/report/diff.h"
#include "analysis/report/flame.h"
#include "analysis/report/trail.h"
#include "analysis/rows/rows.h"
#include "analysis/search.h"
#include "base/json.h"

/* These add keys to @object, and return it. */
json_t *describe_value(json_t *object, const struct value *value);
json_t *describe_thread(json_t *object, const struct model *model,
			const struct thread *thread);
json_t *describe_process(json_t *object, const struct model *model,
			 const struct process *process);
json_t *describe_machine(json_t *object, const struct model *model);
json_t *describe_time(json_t *object, const struct model *model, int64_t start,
		      int64_t end);
json_t *describe_slice(json_t *object, const struct model *model,
		       const struct slice *slice);
json_t *describe_findings(json_t *object, const struct report *report);
/* Its waker, or what it waits for. */
json_t *describe_state(json_t *object, const struct model *model,
		       uint32_t data);

json_t *describe_stack(const struct names *names, uint32_t stack);
/* @thread must have states. This reads them all. */
json_t *describe_history(json_t *object, const struct model *model,
			 const struct thread *thread);
json_t *describe_track(const struct model *model, const struct track *track);

/* docs/reading.md lists the keys. */
json_t *describe_report(const struct report *report);
json_t *describe_stacks(const struct model *model, const GPtrArray *stacks);

/* Each list has at most @top rows. */
json_t *describe_calls(const struct call_summary *summary, unsigned int top);
json_t *describe_activity(const struct activity *activity,
			  const GPtrArray *usages, unsigned int top);
json_t *describe_diff(const struct diff *diff, unsigned int top);
json_t *describe_costs(const struct profile *profile, const struct costs *costs,
		       unsigned int top);
/* Its fields, its track, and under "resolved" what its ids stand for. */
json_t *describe_row(const struct row *row);
/* The names of the fields of each kind of row, both indexed by their numbers. */
json_t *describe_schema(void);
/* NULL if it has no place. */
json_t *describe_detail(const struct model *model, struct detail detail);
json_t *describe_hit(const struct model *model, const struct hit *hit);
json_t *describe_flame(const struct profile *profile, const struct flame *flame,
		       const bool *marks);
json_t *describe_trail(const struct trail *trail);
/* Each is a start, a duration, a thread or 0, a kind and, if it is at least @wide long, more. */
json_t *describe_legs(const struct model *model, const GArray *legs,
		      int64_t wide);

#endif
