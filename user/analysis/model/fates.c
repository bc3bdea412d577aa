// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/fates.h"

void fates_init(struct fates *fates)
{
	GDestroyNotify free_array = (GDestroyNotify)g_array_unref;

	fates->oom_kills = g_ptr_array_new_with_free_func(g_free);
	fates->ends = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	fates->stops = g_hash_table_new_full(NULL, NULL, NULL, free_array);
	fates->freezes = g_hash_table_new_full(NULL, NULL, NULL, free_array);
}

void fates_clear(struct fates *fates)
{
	g_ptr_array_unref(fates->oom_kills);
	g_hash_table_unref(fates->ends);
	g_hash_table_unref(fates->stops);
	g_hash_table_unref(fates->freezes);
}

const struct fate *fate_of(const struct fates *fates,
			   const struct process *process)
{
	static const struct fate unknown;

	return g_hash_table_lookup(fates->ends, process) ?: &unknown;
}

/* The last of @stops, which may be NULL, that came no later than @time. */
static const struct stop *last_until(const GArray *stops, int64_t time)
{
	unsigned int low = 0, high = stops ? stops->len : 0;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (g_array_index(stops, struct stop, middle).time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &g_array_index(stops, struct stop, low - 1) : NULL;
}

const struct stop *stop_find(const struct fates *fates,
			     const struct thread *thread, int64_t time)
{
	return last_until(g_hash_table_lookup(fates->stops, thread->process),
			  time);
}

/* A cgroup is frozen along with any of its ancestors. */
const struct stop *freeze_find(const struct fates *fates,
			       const struct names *names,
			       const struct thread *thread, int64_t time)
{
	g_autofree char *path = g_strdup(names_text(names, thread->cgroup));
	const struct stop *last = NULL, *stop;

	for (char *end; (end = strrchr(path, '/')); *end = '\0') {
		void *name = GUINT_TO_POINTER(names_find(names, path));

		stop = last_until(g_hash_table_lookup(fates->freezes, name),
				  time);
		if (stop && (!last || stop->time > last->time))
			last = stop;
	}
	return last;
}
