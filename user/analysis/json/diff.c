// SPDX-License-Identifier: GPL-2.0-only
/* The difference between two runs, as JSON. */

#include <math.h>

#include "analysis/json/describe.h"

static json_t *put_change(json_t *to, const struct change *change)
{
	json_put_number(to, "old_ns", change->of[OLD]);
	json_put_number(to, "new_ns", change->of[NEW]);
	json_put_number(to, "change_ns", change->growth);
	json_put_number(to, "old_count", change->counts[OLD]);
	json_put_number(to, "new_count", change->counts[NEW]);
	return to;
}

/* Where the new trace has the most of it. */
static void put_example(json_t *to, const struct model *model,
			const struct change *change)
{
	const struct instance *worst = change->cause ? &change->cause->worst :
						       NULL;

	if (worst && worst->thread)
		describe_time(
			describe_thread(json_put(to, "example", json_object()),
					model, worst->thread),
			model, worst->start, worst->end);
	else if (change->thread)
		describe_thread(json_put(to, "example", json_object()), model,
				change->thread);
	else if (change->example)
		json_put_text(json_put(to, "example", json_object()), "name",
			      change->example);
}

json_t *describe_diff(const struct diff *d, unsigned int top)
{
	static const char *const keys[] = { "causes", "threads", "syscalls",
					    "files", "functions" };
	json_t *to = json_object();
	const struct change *change;

	json_put_text(to, "text", d->text);
	json_put(to, "alarm", json_boolean(d->is_alarm));
	json_put_text(to, "subject", subject_kind_name(d->kind));
	put_change(to, &d->whole);
	json_put(to, "change_percent",
		 isfinite(diff_percent(d)) ?
			 json_real(round(10 * diff_percent(d)) / 10) :
			 json_null());
	json_put(to, "notes", json_text_list(d->notes));

	for (int list = 0; list < NR_DIFF_LISTS; list++) {
		json_t *rows = json_put(to, keys[list], json_array());

		for_each_of(change, d->lists[list], 0) {
			json_t *row;

			if (change_at == top)
				break;
			json_array_append_new(rows, row = json_object());
			json_put_text(row, "name", change->name);
			if (change->kind)
				json_put_text(row, "kind", change->kind);
			put_change(row, change);
			put_example(row, d->reports[NEW]->model, change);
		}
	}
	return to;
}
