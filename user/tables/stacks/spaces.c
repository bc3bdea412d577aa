// SPDX-License-Identifier: GPL-2.0-only
/* Unmappings go unseen, which does no harm: nothing runs where they were. */

#include <link.h>
#include <unistd.h>

#include "tables/stacks/spaces.h"

#define REGIONS_MAX 65536

struct spaces {
	struct binaries *binaries;
	GHashTable *by_tgid;
	unsigned int dumps;
};

static void clear_region(void *region)
{
	binary_put(((struct region *)region)->binary);
}

static void note_change(struct space *space)
{
	static uint64_t last_version;

	space->version = ++last_version;
}

static void empty(struct space *space)
{
	note_change(space);
	g_array_set_size(space->regions, 0);
	g_clear_pointer(&space->jit, jit_free);
	g_clear_pointer(&space->memory, image_unref);
	g_clear_pointer(&space->unnamed, g_hash_table_unref);
}

static void free_space(void *data)
{
	struct space *space = data;

	empty(space);
	g_array_unref(space->regions);
	g_free(space);
}

struct spaces *spaces_new(struct mounts *mounts, struct fetcher *fetcher)
{
	struct spaces *spaces = g_new0(struct spaces, 1);

	spaces->binaries = binaries_new(mounts, fetcher);
	spaces->by_tgid = g_hash_table_new_full(NULL, NULL, NULL, free_space);
	return spaces;
}

void spaces_free(struct spaces *spaces)
{
	g_hash_table_unref(spaces->by_tgid);
	binaries_free(spaces->binaries);
	g_free(spaces);
}

static struct space *lookup(struct spaces *spaces, uint32_t tgid)
{
	return g_hash_table_lookup(spaces->by_tgid, GUINT_TO_POINTER(tgid));
}

static struct space *begin(struct spaces *spaces,
			   const struct ringside_space *owner)
{
	struct space *space = g_new0(struct space, 1);

	note_change(space);
	space->owner = *owner;
	space->dump = spaces->dumps;
	space->regions = g_array_new(FALSE, FALSE, sizeof(struct region));
	g_array_set_clear_func(space->regions, clear_region);
	g_hash_table_insert(spaces->by_tgid, GUINT_TO_POINTER(owner->tgid),
			    space);
	return space;
}

static void begin_as_copy(struct spaces *spaces,
			  const struct ringside_space *owner)
{
	struct space *space = begin(spaces, owner);
	struct space *parent =
		spaces_find(spaces, owner->parent, owner->exec_id);

	space->parent = owner->parent;
	for (unsigned int i = 0; parent && i < parent->regions->len; i++) {
		struct region *region =
			&g_array_index(parent->regions, struct region, i);

		binary_get(region->binary);
		g_array_append_val(space->regions, *region);
	}
}

/* The first that ends above @address. */
static unsigned int search(const GArray *regions, uint64_t address)
{
	unsigned int low = 0, high = regions->len;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (g_array_index(regions, struct region, middle).end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Returns the index of the first region from @address up. */
static unsigned int split_at(GArray *regions, uint64_t address)
{
	unsigned int i = search(regions, address);
	struct region *lower, upper;

	if (i == regions->len)
		return i;
	lower = &g_array_index(regions, struct region, i);
	if (lower->start >= address)
		return i;

	upper = (struct region){ address, lower->end,
				 lower->offset + address - lower->start,
				 binary_get(lower->binary), lower->is_moved };
	lower->end = address;
	g_array_insert_val(regions, i + 1, upper);
	return i + 1;
}

static void insert(struct space *space, const struct region *region)
{
	const struct region *old = space_region(space, region->start);
	unsigned int first, end;

	/* JIT compilers keep changing the protection of the same pages. */
	if (old && !old->binary && !region->binary && old->end >= region->end)
		return;
	if (space->regions->len >= REGIONS_MAX)
		empty(space);

	note_change(space);
	first = split_at(space->regions, region->start);
	end = split_at(space->regions, region->end);
	g_array_remove_range(space->regions, first, end - first);
	g_array_insert_vals(space->regions, first, region, 1);
}

/* A dump is newer than the records being read, so a record can be out of date. */
static struct space *space_for(struct spaces *spaces,
			       const struct ringside_space *owner)
{
	struct space *space = lookup(spaces, owner->tgid);

	if (!space || owner->start_time > space->owner.start_time)
		return begin(spaces, owner);
	if (owner->start_time < space->owner.start_time ||
	    (int32_t)(owner->exec_id - space->owner.exec_id) < 0)
		return NULL;

	if (owner->exec_id != space->owner.exec_id)
		empty(space);
	space->owner = *owner;
	space->dump = spaces->dumps;
	return space;
}

static struct mapper mapper_of(const struct space *space,
			       const struct region *region)
{
	return (struct mapper){ space->owner.tgid, space->parent, region->start,
				region->end };
}

static void map(struct spaces *spaces, const struct ringside_mapping *mapping,
		bool is_new)
{
	struct space *space = space_for(spaces, &mapping->space);
	struct region region = { mapping->start, mapping->end, mapping->offset,
				 NULL, mapping->is_moved };
	struct mapper mapper;

	if (!space || region.start >= region.end)
		return;

	region.binary = binaries_get(spaces->binaries, mapping);
	mapper = mapper_of(space, &region);
	if (region.binary && is_new)
		binary_secure(region.binary, &mapper);
	insert(space, &region);
}

void spaces_follow(struct spaces *spaces, const struct ringside_space *record)
{
	const struct space *space = lookup(spaces, record->tgid);

	if (record->sized.header.type == RINGSIDE_REC_MAPPING)
		map(spaces, (const void *)record, true);
	else if (space && record->start_time < space->owner.start_time)
		return;
	else if (record->sized.header.type == RINGSIDE_REC_SPACE_NEW)
		begin_as_copy(spaces, record);
	else
		g_hash_table_remove(spaces->by_tgid,
				    GUINT_TO_POINTER(record->tgid));
}

/* A dump has many files, so none is opened until it is sampled. */
static void on_dumped(const void *mapping, uint64_t unused, void *spaces)
{
	map(spaces, mapping, false);
}

/* One dump can pass over a process that is busy with its memory. */
static gboolean has_left(void *tgid, void *space, void *spaces)
{
	return ((struct space *)space)->dump + 1 <
	       ((struct spaces *)spaces)->dumps;
}

bool spaces_dump(struct spaces *spaces, struct control *control, GError **error)
{
	spaces->dumps++;
	if (!control_dump(control, DUMP_MAPPINGS, on_dumped, spaces, error))
		return false;
	g_hash_table_foreach_remove(spaces->by_tgid, has_left, spaces);
	return true;
}

struct space *spaces_find(struct spaces *spaces, uint32_t tgid,
			  uint32_t exec_id)
{
	struct space *space = lookup(spaces, tgid);

	return space && space->owner.exec_id == exec_id ? space : NULL;
}

const struct region *space_region(const struct space *space, uint64_t address)
{
	const struct region *all = (void *)space->regions->data;
	unsigned int i = search(space->regions, address);

	return i < space->regions->len && all[i].start <= address ? &all[i] :
								    NULL;
}

const struct location *space_location(const struct space *space,
				      const struct region *region,
				      uint64_t address)
{
	struct mapper mapper = mapper_of(space, region);
	uint64_t offset = address - region->start + region->offset;
	struct locations *locations;

	if (!region->binary)
		return NULL;
	locations = binary_locations(region->binary, &mapper);
	if (region->is_moved)
		offset += locations_code_start(locations);
	return locations_find(locations, offset);
}

static void on_dumped_ahead(const void *record, uint64_t unused, void *spaces)
{
	const uint64_t places[] = { (uintptr_t)getpid, _r_debug.r_brk };
	const struct ringside_mapping *mapping = record;
	const struct ringside_space *owner = &mapping->space;
	const struct region *region;
	struct space *space;

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		if (places[i] < mapping->start || places[i] >= mapping->end ||
		    owner->tgid != (uint32_t)getpid())
			continue;
		map(spaces, mapping, false);
		space = spaces_find(spaces, owner->tgid, owner->exec_id);
		region = space ? space_region(space, places[i]) : NULL;
		if (region)
			space_location(space, region, places[i]);
	}
}

bool spaces_read_ahead(struct spaces *spaces, struct control *control,
		       GError **error)
{
	return control_dump(control, DUMP_MAPPINGS, on_dumped_ahead, spaces,
			    error);
}
