// SPDX-License-Identifier: GPL-2.0-only

#include "base/ranges.h"
#include "sources/slices/stacked.h"

#define SECTOR_SIZE 512
/* No record ends an extent. At this many, those of the round before are forgotten. */
#define EXTENTS_MAX 8192

/* Sectors of one device that I/O is on its way to. */
struct extent {
	struct range sectors;
	struct submitter from;
	bool is_passed_down; /* and has not been submitted there yet */
};

struct stacked {
	struct tasks *tasks;
	GHashTable *rounds[2]; /* of trees, by device; the newer first */
	unsigned int count;    /* of extents in the newer */
};

static GHashTable *new_round(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL,
				     (GDestroyNotify)g_tree_unref);
}

struct stacked *stacked_new(struct tasks *tasks)
{
	struct stacked stacked = { tasks,
				   .rounds = { new_round(), new_round() } };

	return g_memdup2(&stacked, sizeof(stacked));
}

void stacked_free(struct stacked *s)
{
	g_hash_table_unref(s->rounds[0]);
	g_hash_table_unref(s->rounds[1]);
	g_free(s);
}

static void begin_round(struct stacked *s)
{
	g_hash_table_unref(s->rounds[1]);
	s->rounds[1] = s->rounds[0];
	s->rounds[0] = new_round();
	s->count = 0;
}

void stacked_forget(struct stacked *s)
{
	begin_round(s);
	begin_round(s);
}

static struct extent *find(struct stacked *s, uint32_t dev, uint64_t sector)
{
	struct extent *found = NULL;

	for (int i = 0; !found && i < 2; i++) {
		GTree *tree = g_hash_table_lookup(s->rounds[i],
						  GUINT_TO_POINTER(dev));

		if (tree)
			found = ranges_first_in(
				tree, (struct range){ sector, sector + 1 });
	}
	return found;
}

static void add(struct stacked *s, uint32_t dev, const struct extent *extent)
{
	struct range *old;
	GTree *tree;

	if (++s->count > EXTENTS_MAX)
		begin_round(s);
	tree = g_hash_table_lookup(s->rounds[0], GUINT_TO_POINTER(dev));
	if (!tree) {
		tree = ranges_new();
		g_hash_table_insert(s->rounds[0], GUINT_TO_POINTER(dev), tree);
	}
	while ((old = ranges_first_in(tree, extent->sectors)))
		ranges_remove(tree, old);
	ranges_add(tree, g_memdup2(extent, sizeof(*extent)));
}

static struct submitter running(struct stacked *s,
				const struct merged_record *record)
{
	struct submitter task = { record->tid, "swapper" };
	uint64_t until;

	if (record->tid)
		memcpy(task.comm,
		       tasks_name_at(s->tasks, record->tid, record->time,
				     &until),
		       sizeof(task.comm));
	return task;
}

struct submitter stacked_submitter(struct stacked *s,
				   const struct merged_record *record,
				   uint32_t dev, uint64_t sector)
{
	struct extent *extent = s->count ? find(s, dev, sector) : NULL;

	if (!extent || !extent->is_passed_down)
		return running(s, record);
	extent->is_passed_down = false;
	return extent->from;
}

void stacked_follow(struct stacked *s, const struct merged_record *record)
{
	const struct ringside_block_remap *io = record->data;
	struct extent extent = {
		.sectors = { io->sector, io->sector + io->bytes / SECTOR_SIZE },
		.is_passed_down = record->type == RINGSIDE_REC_BLOCK_REMAP,
	};
	const struct extent *above =
		extent.is_passed_down ? find(s, io->from_dev, io->from_sector) :
					NULL;

	if (extent.sectors.end <= extent.sectors.start)
		return;
	if (above)
		extent.from = above->from;
	else if (extent.is_passed_down)
		extent.from = running(s, record);
	else
		extent.from = stacked_submitter(s, record, io->dev, io->sector);
	add(s, io->dev, &extent);
}
