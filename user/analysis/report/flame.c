// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/report/flame.h"
#include "analysis/report/survey.h"

/* A frame is drawn if it has this part of the focus, and the tree stays this small. */
#define NARROW_PART 2000
#define FRAMES_MAX 8000

/* A stack, from just past the focus. */
struct trunk {
	uint32_t *names;
	uint32_t length;
	uint32_t marked; /* the depth just past its last mark, or 0 */
	int64_t weight;
};

/* The trunks that share a frame are neighbours, once they are sorted. */
struct bunch {
	uint32_t first;
	uint32_t end;
	uint32_t depth;
};

static void clear_trunk(void *trunk)
{
	g_free(((struct trunk *)trunk)->names);
}

/* Lists @stack's names from the innermost to its program's. */
static void unwind(const struct names *all, const struct stack_weight *stack,
		   GArray *names)
{
	uint32_t program = names_find(all, stack->program);

	g_array_set_size(names, 0);
	for (uint32_t id = stack->stack; id;
	     id = names_callsite(all, id)->parent)
		g_array_append_val(names, names_callsite(all, id)->function);
	g_array_append_val(names, program);
}

/* Puts @names in the tree's order. Returns where the focus ends in them, or -1. */
static int find_focus(const struct flame_query *query, GArray *names)
{
	uint32_t *all = (void *)names->data, length = names->len, first = 0;
	const GArray *focus = query->focus;

	if (query->callee) {
		while (first < length && all[first++] != query->callee)
			;
		if (all[first - 1] != query->callee)
			return -1;
	} else {
		for (uint32_t i = 0; i < length / 2; i++) {
			uint32_t name = all[i];

			all[i] = all[length - 1 - i];
			all[length - 1 - i] = name;
		}
	}
	if (focus->len > length - first ||
	    (focus->len &&
	     memcmp(all + first, focus->data, focus->len * sizeof(*all)) != 0))
		return -1;
	return (int)(first + focus->len);
}

static uint32_t past_last_mark(const bool *marks, const uint32_t *names,
			       uint32_t length)
{
	while (marks && length && !marks[names[length - 1]])
		length--;
	return marks ? length : 0;
}

static int by_names(const void *a, const void *b)
{
	const struct trunk *first = a, *second = b;

	for (uint32_t i = 0; i < MIN(first->length, second->length); i++)
		if (first->names[i] != second->names[i])
			return first->names[i] < second->names[i] ? -1 : 1;
	return (first->length > second->length) -
	       (first->length < second->length);
}

static GArray *gather(struct flame *flame, const struct profile *profile,
		      const struct flame_query *query)
{
	g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autoptr(GPtrArray) stacks = profile_fold(profile, UINT_MAX);
	GArray *trunks = g_array_new(FALSE, FALSE, sizeof(struct trunk));
	const struct stack_weight *stack;

	g_array_set_clear_func(trunks, clear_trunk);
	for_each_of(stack, stacks, 0) {
		struct trunk trunk = { .weight = stack->weight };
		int first;

		unwind(profile->model->names, stack, names);
		accumulate(&flame->total, stack->weight);
		if (past_last_mark(query->marks, (void *)names->data,
				   names->len))
			accumulate(&flame->marked, stack->weight);

		first = find_focus(query, names);
		if (first < 0)
			continue;
		trunk.length = names->len - first;
		trunk.names = g_memdup2(&g_array_index(names, uint32_t, first),
					trunk.length * sizeof(uint32_t));
		trunk.marked =
			past_last_mark(query->marks, trunk.names, trunk.length);
		g_array_append_val(trunks, trunk);
	}
	g_array_sort(trunks, by_names);
	return trunks;
}

/* Adds the children of the frame at @index that weigh at least @least. */
static void branch(GArray *frames, GArray *bunches, const struct trunk *trunks,
		   uint32_t index, int64_t least)
{
	struct flame_frame frame =
		g_array_index(frames, struct flame_frame, index);
	struct bunch all = g_array_index(bunches, struct bunch, index);
	uint32_t at = all.first;

	while (at < all.end && trunks[at].length == all.depth)
		accumulate(&frame.self, trunks[at++].weight);
	while (at < all.end) {
		struct flame_frame child = {
			index, .name = trunks[at].names[all.depth]
		};
		struct bunch bunch = { at, .depth = all.depth + 1 };
		bool has_mark = false;

		for (;
		     at < all.end && trunks[at].names[all.depth] == child.name;
		     at++) {
			accumulate(&child.weight, trunks[at].weight);
			has_mark |= trunks[at].marked > all.depth;
		}
		bunch.end = at;
		if (child.weight >= least) {
			g_array_append_val(frames, child);
			g_array_append_val(bunches, bunch);
		} else {
			accumulate(&frame.folded, child.weight);
			frame.folds_a_mark |= has_mark;
		}
	}
	g_array_index(frames, struct flame_frame, index) = frame;
}

/* Returns false if the tree has grown too large. One stack alone may be as deep as it is. */
static bool grow(GArray *frames, const GArray *trunks, struct flame_frame root,
		 int64_t least)
{
	g_autoptr(GArray)
		bunches = g_array_new(FALSE, FALSE, sizeof(struct bunch));

	g_array_append_vals(g_array_set_size(frames, 0), &root, 1);
	g_array_append_vals(bunches, &(struct bunch){ .end = trunks->len }, 1);
	for (uint32_t i = 0; i < frames->len; i++) {
		branch(frames, bunches, (void *)trunks->data, i, least);
		if (frames->len > FRAMES_MAX && least <= root.weight / 2)
			return false;
	}
	return true;
}

struct flame flame_make(const struct profile *profile,
			const struct flame_query *query)
{
	struct flame flame = {
		.frames = g_array_new(FALSE, FALSE, sizeof(struct flame_frame))
	};
	g_autoptr(GArray) trunks = gather(&flame, profile, query);
	const GArray *focus = query->focus;
	struct flame_frame root = {
		.name = focus->len ?
				g_array_index(focus, uint32_t, focus->len - 1) :
				query->callee
	};

	for (unsigned int i = 0; i < trunks->len; i++)
		accumulate(&root.weight,
			   g_array_index(trunks, struct trunk, i).weight);
	for (int64_t least = root.weight / NARROW_PART + 1;
	     !grow(flame.frames, trunks, root, least); least *= 2)
		;
	return flame;
}
