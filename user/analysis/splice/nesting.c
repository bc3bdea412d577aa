// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/read/hash.h"
#include "analysis/splice/nesting.h"

GHashTable *nesting_new(void)
{
	return g_hash_table_new_full(hash_uint64, g_int64_equal, g_free,
				     (GDestroyNotify)g_array_unref);
}

void nesting_begin(GHashTable *open, struct begun slice)
{
	GArray *stack = g_hash_table_lookup(open, &slice.key);

	if (!stack) {
		stack = g_array_new(FALSE, FALSE, sizeof(slice));
		g_hash_table_insert(
			open, g_memdup2(&slice.key, sizeof(slice.key)), stack);
	}
	slice.depth = stack->len;
	g_array_append_val(stack, slice);
}

void nesting_end(GHashTable *open, uint64_t key)
{
	GArray *stack = g_hash_table_lookup(open, &key);

	if (stack && !g_array_set_size(stack, stack->len - 1)->len)
		g_hash_table_remove(open, &key);
}

void nesting_follow(GHashTable *open, const struct parts *parts, uint64_t place)
{
	uint64_t type = proto_number(parts->payload, TrackEvent_type_tag);
	uint64_t uuid = proto_number(parts->payload, TrackEvent_track_uuid_tag);

	if (type == TrackEvent_Type_TYPE_SLICE_BEGIN)
		nesting_begin(open, (struct begun){ .key = uuid,
						    .place = place,
						    .time = parts->time });
	else if (type == TrackEvent_Type_TYPE_SLICE_END)
		nesting_end(open, uuid);
}

static int by_place(const void *a, const void *b)
{
	const struct begun *first = a, *second = b;

	return (first->place > second->place) - (first->place < second->place);
}

static void add_stack(void *key, void *stack, void *list)
{
	g_array_append_vals(list, ((GArray *)stack)->data,
			    ((GArray *)stack)->len);
}

GArray *nesting_list(GHashTable *open)
{
	GArray *list = g_array_new(FALSE, FALSE, sizeof(struct begun));

	g_hash_table_foreach(open, add_stack, list);
	g_array_sort(list, by_place);
	return list;
}

bool nesting_has(GArray *list, uint64_t place, struct begun *found)
{
	unsigned int index;

	if (!g_array_binary_search(list, &(struct begun){ .place = place },
				   by_place, &index))
		return false;
	*found = g_array_index(list, struct begun, index);
	return true;
}
