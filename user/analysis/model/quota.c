// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/quota.h"

/* A cgroup with no CPU controller of its own is throttled with the nearest that has. */
const struct track *quota_find(const struct model *model,
			       const struct thread *thread)
{
	g_autofree char *path = NULL;
	const struct track *track = NULL;
	uint32_t name;

	if (!g_hash_table_size(model->throttles))
		return NULL;

	path = g_strdup(model_text(model, thread->cgroup));
	for (char *end; !track && (end = strrchr(path, '/')); *end = '\0')
		if ((name = names_find(model->names, path)))
			track = g_hash_table_lookup(model->throttles,
						    GUINT_TO_POINTER(name));
	return track;
}

static int cpu_of_row(const struct strip *states, uint32_t row)
{
	uint32_t data = row < states->count ? states->rows[row].data : 0;

	return state_in(data) == STATE_RUNNING ? (int)state_detail(data) : -1;
}

int cpu_after(const struct thread *thread, const struct span *wait)
{
	int cpu = cpu_of_row(thread->states, wait->row + 1);

	return cpu >= 0 ? cpu : cpu_of_row(thread->states, wait->row - 1);
}

/* A throttled task can be moved, so either end's CPU may be the one that held it. */
int64_t quota_held(const struct model *model, const struct thread *thread,
		   const struct span *wait, int64_t from, int64_t to)
{
	const struct track *track = thread->quota;
	int cpus[] = { cpu_after(thread, wait),
		       cpu_of_row(thread->states, wait->row - 1) };
	int64_t sums[] = { 0, 0 };

	from = MAX(from, thread->cgroup_since);
	for (unsigned int i = 0; track && i < track->nr_strips; i++)
		strip_for_each(walk, &track->strips[i], from, to)
			for (int end = 0; end < 2; end++)
				if (model_slice(model, walk.span.data)->cpu ==
				    cpus[end])
					sums[end] = MIN(
						sums[end] +
							overlap(walk.span.start,
								walk.span.end,
								from, to),
						TIME_MAX);
	return MAX(sums[0], sums[1]);
}
