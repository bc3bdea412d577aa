// SPDX-License-Identifier: GPL-2.0-only

#include "base/ranges.h"
#include "sources/profiles/heap.h"

struct site {
	struct stack *stack;
	struct usage live;
	unsigned int nr_live;
	bool changed;
	struct change change;
};

struct allocation {
	struct range range;
	struct site *site;
	struct usage usage; /* that it stands for */
};

struct heap {
	GTree *live;
	GHashTable *sites; /* by stack; only those that are live or changed */
	GPtrArray *changed;
	uint64_t size; /* of all that is live */
};

static void free_site(void *site)
{
	stack_unref(((struct site *)site)->stack);
	g_free(site);
}

struct heap *heap_new(void)
{
	struct heap *heap = g_new(struct heap, 1);

	heap->size = 0;
	heap->live = ranges_new();
	heap->sites =
		g_hash_table_new_full(stack_hash, stack_equal, NULL, free_site);
	heap->changed = g_ptr_array_new();
	return heap;
}

void heap_free(struct heap *heap)
{
	g_tree_unref(heap->live);
	g_hash_table_unref(heap->sites);
	g_ptr_array_unref(heap->changed);
	g_free(heap);
}

static struct change *change_of(struct heap *heap, struct site *site)
{
	if (!site->changed)
		g_ptr_array_add(heap->changed, site);
	site->changed = true;
	return &site->change;
}

/* Keeps the part of @whole in @range, with its share of the bytes. */
static uint64_t keep_part(struct heap *heap, const struct allocation *whole,
			  struct range range, uint64_t count)
{
	struct allocation part = { range, whole->site, { 0, count } };

	part.usage.bytes = (unsigned __int128)whole->usage.bytes *
			   (range.end - range.start) /
			   (whole->range.end - whole->range.start);
	ranges_add(heap->live, g_memdup2(&part, sizeof(part)));
	whole->site->nr_live++;
	return part.usage.bytes;
}

/* It counts as live until the last of it goes. */
static void release(struct heap *heap, struct allocation whole,
		    struct range range)
{
	struct usage freed = whole.usage;
	struct site *site = whole.site;

	ranges_remove(heap->live, &whole.range);
	site->nr_live--;
	if (whole.range.start < range.start) {
		freed.bytes -= keep_part(heap, &whole,
					 (struct range){ whole.range.start,
							 range.start },
					 freed.count);
		freed.count = 0;
	}
	if (whole.range.end > range.end) {
		freed.bytes -=
			keep_part(heap, &whole,
				  (struct range){ range.end, whole.range.end },
				  freed.count);
		freed.count = 0;
	}

	heap->size -= freed.bytes;
	site->live.bytes -= freed.bytes;
	site->live.count -= freed.count;
	usage_add(&change_of(heap, site)->freed, freed);
}

static struct range range_of(uint64_t address, uint64_t size)
{
	return (struct range){ address,
			       address + MIN(size ?: 1, UINT64_MAX - address) };
}

void heap_release(struct heap *heap, uint64_t address, uint64_t size)
{
	struct range range = range_of(address, size);
	const struct allocation *found;

	while ((found = ranges_first_in(heap->live, range)))
		release(heap, *found, size ? range : found->range);
}

void heap_allocate(struct heap *heap, const struct profile_event *sample)
{
	struct allocation new = { .range = range_of(sample->address,
						    sample->size) };

	if (!sample->size || new.range.start == new.range.end)
		return;
	heap_release(heap, sample->address, sample->size);

	new.site = g_hash_table_lookup(heap->sites, sample->stack);
	if (!new.site) {
		new.site = g_new0(struct site, 1);
		new.site->stack = stack_ref(sample->stack);
		g_hash_table_insert(heap->sites, new.site->stack, new.site);
	}

	new.usage.bytes = sample->weight;
	new.usage.count = (sample->weight + sample->size / 2) / sample->size;
	ranges_add(heap->live, g_memdup2(&new, sizeof(new)));
	heap->size += new.usage.bytes;
	new.site->nr_live++;
	usage_add(&new.site->live, new.usage);
	usage_add(&change_of(heap, new.site)->allocated, new.usage);
}

size_t heap_nr_live(const struct heap *heap)
{
	return g_tree_nnodes(heap->live);
}

uint64_t heap_size(const struct heap *heap)
{
	return heap->size;
}

size_t heap_nr_changes(const struct heap *heap)
{
	return heap->changed->len;
}

struct stack *heap_take_change(struct heap *heap, struct change *change)
{
	struct site *site =
		g_ptr_array_steal_index(heap->changed, heap->changed->len - 1);
	struct stack *stack = stack_ref(site->stack);

	*change = site->change;
	site->change = (struct change){};
	site->changed = false;
	if (!site->nr_live)
		g_hash_table_remove(heap->sites, stack);
	return stack;
}

static gboolean restart_site(void *stack, void *data, void *heap)
{
	struct site *site = data;

	site->changed = false;
	if (site->nr_live)
		*change_of(heap, site) =
			(struct change){ .allocated = site->live };
	return !site->nr_live;
}

void heap_restart(struct heap *heap)
{
	g_ptr_array_set_size(heap->changed, 0);
	g_hash_table_foreach_remove(heap->sites, restart_site, heap);
}
