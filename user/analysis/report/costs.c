// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/read/hash.h"
#include "analysis/report/costs.h"
#include "analysis/report/survey.h"

DEFINE_KEY(cost, offsetof(struct cost, self))

static void free_cost(void *data)
{
	struct cost *cost = data;

	g_clear_pointer(&cost->lines, g_ptr_array_unref);
	g_free(cost);
}

/* Recursion puts a function in one stack many times. */
static struct cost *charge(struct costs *costs, GHashTable *known,
			   struct cost key, unsigned int stack, int64_t weight,
			   bool is_innermost)
{
	struct cost *cost = g_hash_table_lookup(known, &key);

	if (!cost) {
		cost = g_memdup2(&key, sizeof(key));
		g_hash_table_add(known, cost);
		g_ptr_array_add(costs->all, cost);
		g_ptr_array_add(key.line ? costs->lines : costs->functions,
				cost);
		cost->lines = key.line ? NULL : g_ptr_array_new();
	}
	if (is_innermost)
		accumulate(&cost->self, weight);
	if (cost->last != stack + 1)
		accumulate(&cost->total, weight);
	cost->last = stack + 1;
	return cost;
}

static void charge_stack(struct costs *costs, GHashTable *known,
			 const struct profile *profile, unsigned int index,
			 uint32_t only)
{
	const struct stack_weight *stack = profile->stacks->pdata[index];
	const struct names *names = profile->model->names;
	const char *none = names_text(names, 0);
	const struct lines *at;

	if (!stack->stack && !only)
		charge(costs, known,
		       (struct cost){ "[no stack]", none, .source = none },
		       index, stack->weight, true);

	for (uint32_t id = stack->stack; id; id = at->parent) {
		const struct callsite *site = names_callsite(
			names, (at = names_lines(names, id))->callsite);
		struct cost key = { names_text(names, site->function),
				    names_text(names, site->file),
				    .source = names_text(names, at->source) };
		unsigned int before = costs->lines->len;
		struct cost *function;

		if (only && site->function != only)
			continue;
		function = charge(costs, known, key, index, stack->weight,
				  id == stack->stack);
		key.line = at->line;
		if (key.line)
			charge(costs, known, key, index, stack->weight,
			       id == stack->stack);
		if (costs->lines->len > before)
			g_ptr_array_add(function->lines,
					costs->lines->pdata[before]);
	}
}

static int larger_first(int64_t a, int64_t b)
{
	return (a < b) - (a > b);
}

static int by_self(const void *a, const void *b)
{
	const struct cost *first = *(void *const *)a,
			  *second = *(void *const *)b;

	return larger_first(first->self, second->self) ?:
		       larger_first(first->total, second->total);
}

int costs_by_total(const void *a, const void *b)
{
	const struct cost *first = *(void *const *)a,
			  *second = *(void *const *)b;

	return larger_first(first->total, second->total) ?: by_self(a, b);
}

struct costs costs_make(const struct profile *profile, uint32_t only)
{
	g_autoptr(GHashTable) known = g_hash_table_new(hash_cost, same_cost);
	struct costs costs = { g_ptr_array_new_with_free_func(free_cost),
			       g_ptr_array_new(), g_ptr_array_new() };
	const struct cost *function;

	for (unsigned int i = 0; i < profile->stacks->len; i++)
		charge_stack(&costs, known, profile, i, only);

	g_ptr_array_sort(costs.functions, by_self);
	g_ptr_array_sort(costs.lines, by_self);
	for_each_of(function, costs.functions, 0)
		g_ptr_array_sort(function->lines, by_self);
	return costs;
}

void costs_clear(struct costs *costs)
{
	g_ptr_array_unref(costs->lines);
	g_ptr_array_unref(costs->functions);
	g_ptr_array_unref(costs->all);
}
