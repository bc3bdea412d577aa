// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "analysis/explain/causes.h"
#include "analysis/explain/requests.h"
#include "analysis/explain/walk.h"

/* The slowest are at most this part of all, and take half as long again as the median. */
#define SLOW_PART 20
#define SLOW_MIN_NS 100000

enum match {
	MATCH_UNTRIED,
	MATCH_NO,
	MATCH_YES
};

static int64_t length_of(const struct slice *slice)
{
	return slice->end - slice->start;
}

static int shortest_first(const void *a, const void *b)
{
	int64_t first = length_of(*(void *const *)a);
	int64_t second = length_of(*(void *const *)b);

	return (first > second) - (first < second);
}

/* A name may hold brackets, so it also matches itself. */
static bool is_named(const struct model *model, const char *glob,
		     uint8_t *matches, const struct slice *slice)
{
	const char *name = model_text(model, slice->name);

	if (!matches[slice->name])
		matches[slice->name] = !strcmp(glob, name) ||
						       !fnmatch(glob, name, 0) ?
					       MATCH_YES :
					       MATCH_NO;
	return matches[slice->name] == MATCH_YES;
}

static GPtrArray *gather(struct explanation *e, const struct model *model,
			 const struct explain_query *query)
{
	g_autofree uint8_t *matches = g_malloc0(model->names->texts->len);
	g_autofree bool *wanted = filter_apply(query->filter, model);
	GPtrArray *slices = g_ptr_array_new();
	struct slice *slice;

	for_each_of(slice, model->slices, 1) {
		if (!slice->thread->id || !wanted[slice->thread->id] ||
		    slice->sort == SLICE_DERIVED ||
		    slice->start == slice->end ||
		    slice_began_before(model, slice, query->from) ||
		    slice->start > query->to ||
		    !is_named(model, query->slices, matches, slice))
			continue;
		if (slice->end < 0) {
			e->requests.unfinished++;
			continue;
		}
		g_ptr_array_add(slices, slice);
		e->members[slice->thread->process->id] = true;
	}
	g_ptr_array_sort(slices, shortest_first);
	return slices;
}

/* By nearest rank. */
static int64_t percentile(const GPtrArray *sorted, uint64_t percent)
{
	return length_of(
		sorted->pdata[MAX((sorted->len * percent + 99) / 100, 1) - 1]);
}

static unsigned int count_slow(const GPtrArray *sorted, int64_t median)
{
	int64_t least = median + MAX(median / 2, SLOW_MIN_NS);
	unsigned int count = 0;

	while (count < MAX(sorted->len / SLOW_PART, 1) &&
	       length_of(sorted->pdata[sorted->len - 1 - count]) >= least)
		count++;
	return count;
}

/* Walks @count of them, from @first on, into @tree. Returns their mean. */
static int64_t walk_some(struct walk *w, struct tree *tree,
			 const GPtrArray *sorted, unsigned int first,
			 unsigned int count)
{
	w->tree = tree;
	for (unsigned int i = first + count; i-- > first;) {
		const struct slice *slice = sorted->pdata[i];

		w->is_async = slice->sort == SLICE_ASYNC;
		walk_thread(w, slice->thread, slice->start, slice->end);
	}
	tree_spread(tree);
	return tree->root->total / MAX(count, 1);
}

void requests_explain(struct explanation *e, const struct explain_query *query,
		      struct walk *w)
{
	g_autoptr(GPtrArray) sorted = gather(e, w->model, query);
	struct requests *r = &e->requests;
	struct baseline baseline;
	struct tree *usual;

	e->kind = SUBJECT_REQUESTS;
	r->count = sorted->len;
	if (!r->count)
		return;

	r->least = percentile(sorted, 0);
	r->median = percentile(sorted, 50);
	r->p90 = percentile(sorted, 90);
	r->p99 = percentile(sorted, 99);
	r->worst = percentile(sorted, 100);
	r->nr_slow = query->takes_all_requests ? 0 :
						 count_slow(sorted, r->median);
	if (!r->nr_slow) {
		walk_some(w, e->tree, sorted, 0, r->count);
		causes_find(e, query, NULL);
		return;
	}

	/* The median stands for the fifth that is nearest to it, and no slower. */
	usual = tree_new();
	baseline = (struct baseline){ usual, MAX(r->count / 5, 1) };
	r->slow = walk_some(w, e->tree, sorted, r->count - r->nr_slow,
			    r->nr_slow);
	r->usual = walk_some(w, usual, sorted,
			     (r->count + 1) / 2 - baseline.count,
			     baseline.count);
	causes_find(e, query, &baseline);
	e->is_estimate |= usual->is_estimate;
	tree_free(usual);
}
