// SPDX-License-Identifier: GPL-2.0-only

#include "sources/slices/throttles.h"
#include "wire/vocabulary.h"

/* One cgroup on one run queue. */
struct throttle {
	uint64_t cgroup;
	uint64_t track;
	unsigned int depth; /* its own quota and its ancestors' */
};

struct throttles {
	struct tracks *tracks;
	struct cgroups *cgroups;
	GHashTable *all; /* for each cgroup, a table of them by run queue */
};

struct throttles *throttles_new(struct tracks *tracks, struct cgroups *cgroups)
{
	struct throttles *throttles = g_new(struct throttles, 1);

	*throttles = (struct throttles){
		tracks, cgroups,
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_hash_table_unref)
	};
	return throttles;
}

void throttles_free(struct throttles *throttles)
{
	g_hash_table_unref(throttles->all);
	g_free(throttles);
}

static void begin(struct throttles *throttles, struct throttle *throttle,
		  const struct merged_record *record)
{
	const struct ringside_throttle *data = record->data;
	struct tracks *tracks = throttles->tracks;
	const char *path = cgroups_path(throttles->cgroups, throttle->cgroup);
	g_autofree char *name = g_strconcat("throttled ", path, NULL);

	tracks_use(tracks, &throttle->track, record->time,
		   tracks_shared(tracks, TRACK_THROTTLE, record->time), path,
		   NULL);
	tracks_begin(tracks, throttle->track, record->time, CATEGORY_THROTTLE,
		     name,
		     NOTES(TEXT_NOTE(ARG_CGROUP, path),
			   NUMBER_NOTE(ARG_CPU, data->cpu)));
}

void throttles_follow(struct throttles *throttles,
		      const struct merged_record *record)
{
	const struct ringside_throttle *data = record->data;
	void *cgroup = GSIZE_TO_POINTER(data->cgroup);
	void *queue = GUINT_TO_POINTER(data->cpu);
	GHashTable *queues = g_hash_table_lookup(throttles->all, cgroup);
	struct throttle *throttle =
		queues ? g_hash_table_lookup(queues, queue) : NULL;

	if (record->type == RINGSIDE_REC_UNTHROTTLE) {
		if (throttle && throttle->depth && !--throttle->depth)
			tracks_end(throttles->tracks, throttle->track,
				   record->time, NULL);
		return;
	}

	if (!queues) {
		queues = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		g_hash_table_insert(throttles->all, cgroup, queues);
	}
	if (!throttle) {
		throttle = g_new0(struct throttle, 1);
		throttle->cgroup = data->cgroup;
		g_hash_table_insert(queues, queue, throttle);
	}
	if (!throttle->depth++)
		begin(throttles, throttle, record);
}

static void end_all(struct throttles *throttles, GHashTable *queues,
		    uint64_t time, const struct note *notes)
{
	GHashTableIter iter;
	void *value;

	g_hash_table_iter_init(&iter, queues);
	while (g_hash_table_iter_next(&iter, NULL, &value)) {
		const struct throttle *throttle = value;

		if (throttle->depth)
			tracks_end(throttles->tracks, throttle->track, time,
				   notes);
	}
}

void throttles_abandon(struct throttles *throttles, uint64_t cgroup,
		       uint64_t time)
{
	GHashTableIter iter;
	void *queues;

	if (cgroup) {
		queues = g_hash_table_lookup(throttles->all,
					     GSIZE_TO_POINTER(cgroup));
		if (queues)
			end_all(throttles, queues, time, NULL);
		g_hash_table_remove(throttles->all, GSIZE_TO_POINTER(cgroup));
		return;
	}

	g_hash_table_iter_init(&iter, throttles->all);
	while (g_hash_table_iter_next(&iter, NULL, &queues))
		end_all(throttles, queues, time,
			NOTES(NUMBER_NOTE(ARG_CUT_BY_LOSS, 1)));
	g_hash_table_remove_all(throttles->all);
}
