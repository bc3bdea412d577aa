// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/coverage.h"

void coverage_clear(struct coverage *coverage, unsigned int cpus)
{
	for (unsigned int cpu = 0; coverage->cpus && cpu < cpus; cpu++) {
		g_array_unref(coverage->cpus[cpu].gaps);
		g_array_unref(coverage->cpus[cpu].offline);
	}
	g_free(coverage->cpus);
	g_array_unref(coverage->gaps);
}

GArray *periods_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct period));
}

static int by_start(const void *a, const void *b)
{
	const struct period *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

void periods_join(GArray *periods)
{
	struct period *all = (void *)periods->data;
	unsigned int kept = 0;

	g_array_sort(periods, by_start);
	for (unsigned int i = 0; i < periods->len; i++) {
		if (kept && all[i].start <= all[kept - 1].end)
			all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
		else if (all[i].start < all[i].end)
			all[kept++] = all[i];
	}
	g_array_set_size(periods, kept);
}

const struct period *periods_find(const GArray *periods, int64_t from,
				  int64_t to)
{
	const struct period *all = (void *)periods->data;
	unsigned int low = 0, high = periods->len;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (all[middle].end > from)
			high = middle;
		else
			low = middle + 1;
	}
	return low < periods->len && all[low].start < to ? &all[low] : NULL;
}

int64_t periods_length(const GArray *periods, int64_t from, int64_t to)
{
	int64_t length = 0;

	periods_for_each(period, periods, from, to)
		length += overlap(period->start, period->end, from, to);
	return length;
}
