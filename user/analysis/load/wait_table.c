// SPDX-License-Identifier: GPL-2.0-only

#include <waits.pb.h>

#include "analysis/load/objects.h"
#include "analysis/load/wait_table.h"
#include "analysis/read/hash.h"
#include "base/spread.h"

#define MERGES_BITS 14

/* The model's numbers are the stored ones. */
G_STATIC_ASSERT((int)_Wait_Ending_MAX == (int)ENDING_INTERRUPT);
G_STATIC_ASSERT((int)_Wait_Place_MAX == (int)PLACE_FROZEN);
G_STATIC_ASSERT((int)_WaitObject_Role_MAX == (int)ROLE_LISTENER);
G_STATIC_ASSERT(STORED_OBJECTS_MAX == WAIT_OBJECTS_MAX);

struct merge {
	const struct stored_wait *stored;
	uint32_t before;
	uint32_t after;
};

struct wait_table {
	struct tracker *tracker;
	GPtrArray *waits;
	GHashTable *ids;
	struct objects *objects;
	/* Nearly every event repeats a recent merge, and is spared the hashing. */
	struct merge merges[1 << MERGES_BITS];
};

DEFINE_KEY(wait, sizeof(struct wait))

struct wait_table *wait_table_new(struct tracker *tracker)
{
	struct wait_table *table = g_new0(struct wait_table, 1);

	table->tracker = tracker;
	table->waits = tracker->model->waits;
	table->ids = g_hash_table_new(hash_wait, same_wait);
	table->objects = objects_new(tracker->model);
	g_hash_table_insert(table->ids, table->waits->pdata[0], NULL);
	return table;
}

void wait_table_free(struct wait_table *table)
{
	g_hash_table_unref(table->ids);
	objects_free(table->objects);
	g_free(table);
}

uint32_t wait_table_id(struct wait_table *table, const struct wait *wait)
{
	void *id, *kept;

	if (!g_hash_table_lookup_extended(table->ids, wait, NULL, &id)) {
		id = GUINT_TO_POINTER(table->waits->len);
		kept = g_memdup2(wait, sizeof(*wait));
		g_ptr_array_add(table->waits, kept);
		g_hash_table_insert(table->ids, kept, id);
	}
	return GPOINTER_TO_UINT(id);
}

static void take_objects(struct wait_table *table, struct wait *wait,
			 const struct stored_wait *stored)
{
	for (int i = 0; i < WAIT_OBJECTS_MAX; i++)
		wait->objects[i] = stored->objects[i] ?
					   objects_get(table->objects,
						       stored->objects[i]) :
					   NULL;
	wait->nr_objects = stored->nr_objects;
}

/* The first to name a call or a place stands, and the last to name objects. */
static G_GNUC_NO_INLINE uint32_t merge(struct wait_table *table, uint32_t id,
				       const struct stored_wait *stored,
				       struct thread *owner)
{
	struct wait wait = *(struct wait *)table->waits->pdata[id];

	if (!wait.place) {
		wait.call = stored->call;
		wait.place = stored->call ? PLACE_CALL : stored->place;
	}
	wait.is_io |= stored->is_io;
	wait.is_memory_stall |= stored->is_memory_stall;
	if (stored->nr_objects)
		take_objects(table, &wait, stored);
	wait.owner = owner ?: wait.owner;
	if (stored->ending) {
		wait.ending = stored->ending;
		wait.waker_call = stored->waker_call;
		wait.interrupt = stored->interrupt;
	}
	return wait_table_id(table, &wait);
}

uint32_t wait_table_merge(struct wait_table *table, uint32_t id,
			  const struct stored_wait *stored)
{
	struct merge *last = &table->merges[spread(
		(uintptr_t)stored ^ (uint64_t)id << 32, MERGES_BITS)];
	/* The owner's number can have passed to another thread since. */
	struct thread *owner =
		stored->owner_tid ?
			tracker_thread(table->tracker, stored->owner_tid) :
			NULL;

	if (last->stored != stored || last->before != id ||
	    (owner &&
	     owner != ((struct wait *)table->waits->pdata[last->after])->owner))
		*last = (struct merge){ stored, id,
					merge(table, id, stored, owner) };
	return last->after;
}
