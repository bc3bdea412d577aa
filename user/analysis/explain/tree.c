// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/tree.h"
#include "analysis/read/hash.h"

static guint hash_key(const void *data)
{
	const struct step_key *key = data;

	return hash_pointer((char *)key->parent + key->kind +
			    key->ending * 64ULL + key->name * 4099ULL +
			    key->actor * 16777259ULL);
}

static gboolean same_key(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct step_key));
}

struct tree *tree_new(void)
{
	struct tree *tree = g_new0(struct tree, 1);

	tree->steps = g_hash_table_new_full(hash_key, same_key, g_free, NULL);
	tree->scale = 1;
	tree->root = STEP(tree, NULL, STEP_ROOT);
	return tree;
}

void tree_keep_path(struct tree *tree)
{
	tree->path = g_array_new(FALSE, FALSE, sizeof(struct stretch));
}

void tree_free(struct tree *tree)
{
	g_clear_pointer(&tree->path, g_array_unref);
	g_hash_table_unref(tree->steps);
	g_free(tree);
}

struct step *tree_find(const struct tree *tree, const struct step_key *key)
{
	return g_hash_table_lookup(tree->steps, key);
}

static struct step *add_step(struct tree *tree, const struct step_key *key)
{
	struct step *step = g_new0(struct step, 1), *parent = key->parent;

	step->key = *key;
	if (parent) {
		step->depth = parent->depth + 1;
		step->sibling = parent->child;
		parent->child = step;
	}
	g_hash_table_add(tree->steps, step);
	return step;
}

struct step *tree_step(struct tree *tree, const struct step_key *key)
{
	struct step **recent = &tree->recent[hash_key(key) % TREE_RECENT];

	if (!*recent || !same_key(*recent, key))
		*recent = tree_find(tree, key) ?: add_step(tree, key);
	return *recent;
}

/* Sums stop at TIME_MAX, since a damaged trace can hold any times. */
void tree_charge(struct tree *tree, struct step *step, int64_t start,
		 int64_t end, int64_t amount)
{
	int64_t scaled = tree_scaled(tree, amount);

	if (G_UNLIKELY(tree->path) && amount > 0)
		g_array_append_vals(tree->path,
				    &(struct stretch){ step, tree->thread,
						       tree->victim, start, end,
						       scaled },
				    1);
	for (; step && amount > 0; step = step->key.parent) {
		struct instance *latest = &step->latest;

		if (step->episode != tree->episode) {
			step->episode = tree->episode;
			step->count += tree->scale;
			*latest = (struct instance){ tree->victim, start, end,
						     0 };
		}
		step->total = MIN(step->total + scaled, TIME_MAX);
		latest->start = MIN(latest->start, start);
		latest->end = MAX(latest->end, end);
		latest->amount = MIN(latest->amount + amount, TIME_MAX);
		if (latest->amount > step->worst.amount)
			step->worst = *latest;
	}
}

struct step *step_show(struct step *step, const struct example *example)
{
	const struct example *old = &step->example;

	if (old->thread) {
		step->has_other_threads |= old->thread != example->thread;
		step->has_other_tasks |= old->thread->process !=
					 example->thread->process;
		step->has_other_names |= old->name && example->name &&
					 old->name != example->name;
	}
	if (!old->thread ||
	    (!old->name == !example->name ? example->length > old->length :
					    !old->name))
		step->example = *example;
	return step;
}

/* What rounding leaves over stays with @step, so the totals still add up. */
static void spread(struct step *step, int64_t inherited)
{
	int64_t followed = step->total - step->unfollowed;
	__int128 pool = (__int128)step->unfollowed + inherited;

	for_each_child(child, step)
		spread(child, followed > 0 ? (int64_t)MIN(pool * child->total /
								  followed,
							  TIME_MAX) :
					     0);
	step->total = MIN(step->total + inherited, TIME_MAX);
}

void tree_spread(struct tree *tree)
{
	if (tree->is_estimate)
		spread(tree->root, 0);
}
