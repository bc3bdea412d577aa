// SPDX-License-Identifier: GPL-2.0-only
/* Hands each event to the file that handles it, then finishes the model. */

#include <inttypes.h>
#include <malloc.h>

#include "analysis/load/load.h"
#include "analysis/load/loader.h"
#include "analysis/model/quota.h"
#include "analysis/splice/splice.h"

#define LARGE_ARRAY (128 << 10)
#define HUGE_ARRAY (32 << 20)

static void follow_other(struct loader *l, const struct trace_event *event)
{
	tracker_follow(l->tracker, event);

	switch (event->type) {
	case EVENT_KERNEL:
		if (!event->is_early)
			kernel_follow(l, event);
		break;
	case EVENT_LOSS:
		loss_follow(l, event);
		break;
	case EVENT_SLEEPER:
		waits_follow_sleeper(l, event);
		break;
	case EVENT_INODE:
		storage_name(l, event);
		break;
	case EVENT_POLL:
		polls_follow(l, event);
		break;
	case EVENT_BEGIN ... EVENT_COUNTER:
		annotations_follow(l, event);
		break;
	case EVENT_SAMPLE:
		stacks_follow_sample(l, event);
		break;
	case EVENT_HEAP:
		stacks_follow_heap(l, event);
		break;
	default:
		break;
	}
}

static bool follow(const struct trace_event *event, void *loader)
{
	if (event->type == EVENT_SWITCH)
		schedule_switch(loader, event);
	else if (event->type == EVENT_WAKING)
		schedule_wake(loader, event, event->sched.tid);
	else
		follow_other(loader, event);
	return true;
}

static bool follow_watched(const struct trace_event *event, void *loader)
{
	struct loader *l = loader;

	follow(event, l);
	l->config->watch(l->tracker, event, l->config->watcher);
	return true;
}

static void place_slices(struct loader *l)
{
	struct slice *slice;

	for_each_of(slice, l->model->slices, 1) {
		if (slice->sort == SLICE_SAMPLE)
			stacks_finish_sample(l, slice);
		else
			storage_finish(l, slice);
		if (slice->track)
			slice_place(l, slice->track, slice);
	}

	/* Strips no longer move in memory, so pointers to them can be kept. */
	for_each_of(slice, l->model->slices, 1) {
		struct thread *thread =
			slice->track ? slice->track->key.thread : NULL;

		if (thread && slice->sort == SLICE_MARKER)
			thread->markers = slice->track->strips;
		else if (thread && slice->sort == SLICE_FSYNC)
			thread->fsyncs = slice->track->strips;
	}
}

static void end_replay(struct loader *l)
{
	struct trace_facts *facts = &l->model->facts;

	if (facts->start < 0)
		facts->start = facts->end;
	facts->end = MAX(facts->start, facts->end);
	polls_finish(l);
	coverage_find_offline(l);
	waits_begin(l, TIME_MAX);
	schedule_end(l);
}

static void finish(struct loader *l)
{
	struct trace_facts *facts = &l->model->facts;
	char *unread = trace_facts_unread(facts);
	struct track *track;

	tracker_finish(l->tracker);
	subject_finish(l->model);
	schedule_finish(l);
	coverage_finish(l);
	applications_finish(l);
	place_slices(l);
	stacks_finish(l);
	quota_index(l->model);

	/* A rate's measure reads one past its value. */
	g_array_set_size(l->model->values, l->model->values->len + 1);
	for_each_of(track, l->model->tracks, 1)
		track_finish(l->model, track);
	detours_finish(l->model);

	if (l->threads_in_doubt)
		g_ptr_array_add(
			facts->warnings,
			g_strdup_printf(
				"switches are missing with no loss marked, so the waits for a CPU of %u threads are unknown",
				l->threads_in_doubt));
	facts->nr_flaws = facts->warnings->len;
	if (unread)
		g_ptr_array_add(facts->warnings, unread);
	if (l->unplaced)
		g_ptr_array_add(
			facts->warnings,
			g_strdup_printf(
				"%" PRIu64
				" slices are not drawn, as too many others overlap them",
				l->unplaced));
}

/* Frees @reader. */
static void build(struct model *model, struct reader *reader,
		  const struct load_config *config)
{
	g_autoptr(GHashTable) handlers = kernel_handlers_new();
	g_autoptr(GHashTable) open = slices_open_new();
	g_autoptr(GHashTable) inodes = storage_inodes_new();
	g_autoptr(GHashTable) heap_totals = stacks_totals_new();
	g_autoptr(GHashTable) limits = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) signals = fates_signals_new();
	g_autoptr(GArray) sleepers = waits_sleepers_new();
	struct tracker *tracker = tracker_new(model, reader);
	struct loader l = {
		.config = config,
		.model = model,
		.names = model->names,
		.tracker = tracker,
		.has_old_states =
			states_are_old(model_text(model, model->facts.release)),
		.handlers = handlers,
		.open = open,
		.inodes = inodes,
		.heap_totals = heap_totals,
		.limits = limits,
		.signals = signals,
		.waits = wait_table_new(tracker),
		.sleepers = sleepers,
	};

	/*
	 * Faulting in fresh pages is a third of the cost. So strips grow by being
	 * remapped, and what is built after them reuses the heap that the packets
	 * have freed.
	 */
	mallopt(M_MMAP_THRESHOLD, LARGE_ARRAY);
	mallopt(M_TRIM_THRESHOLD, -1);
	coverage_begin(&l, reader);
	reader_replay(reader, config->watch ? follow_watched : follow, &l);
	end_replay(&l);
	reader_free(reader);
	mallopt(M_MMAP_THRESHOLD, HUGE_ARRAY);
	finish(&l);
	wait_table_free(l.waits);
	tracker_free(tracker);
}

struct model *model_open(packet_source *source, const void *data, int *permille,
			 GPtrArray **readers, GError **error)
{
	struct names *names = names_new();
	struct reader *reader;
	GPtrArray *fleet;

	*readers = readers_open(source, data, names, permille, error);
	if (!*readers) {
		names_free(names);
		return NULL;
	}

	fleet = g_ptr_array_new();
	for_each_of(reader, *readers, 0)
		reader_hand_facts(reader, &model_new(fleet, names)->facts);
	return fleet->pdata[0];
}

struct model *model_skim(const char *path, GError **error)
{
	g_autoptr(GPtrArray) readers = NULL;
	int permille;

	return model_open(splice_skim, path, &permille, &readers, error);
}

struct model *model_load(const struct load_config *config, GError **error)
{
	g_autoptr(GPtrArray) readers = NULL;
	struct model *host = model_open(splice_read, config->paths,
					config->permille, &readers, error);
	struct model *chosen = NULL, *model;

	if (!host)
		return NULL;
	if (config->machine) {
		chosen = fleet_find(host->fleet, config->machine, error);
		if (!chosen) {
			model_free(host);
			return NULL;
		}
	}

	for_each_of(model, host->fleet, 0) {
		build(model, g_ptr_array_steal_index(readers, 0), config);
		if (!chosen && model->facts.events)
			chosen = model;
	}
	g_atomic_int_set(config->permille, 1000);
	return chosen ?: host;
}
